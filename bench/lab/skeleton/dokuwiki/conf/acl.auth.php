*	@ALL	1
*	@user	8
members	@ALL	0
members	@user	8
