//! Few operators promise to honour any opt-out but their own token, and `llms.txt` refuses nothing.

use adab_i18n::{Text, listed, text};
use adab_lint::{Check, File};
use adab_policy::Purpose;
use adab_policy::Source;

use super::{Review, path_of};
use crate::audit::uses::statements_on;

pub(super) fn check(review: &mut Review<'_>) {
    let evidence = review.evidence;
    let said = statements_on(&evidence.entry, review.file, evidence);
    let refusals: Vec<_> =
        said.iter().filter(|it| it.about == Purpose::Train && !it.allows).collect();
    // Where robots.txt refuses too, lint has said what there is to say.
    if !evidence.robots.is_known() || refusals.iter().any(|it| it.source == Source::Robots) {
        return;
    }
    let on_page = refusals.iter().filter(|it| it.is_direct);
    let on_page = on_page.map(|it| (&evidence.entry.url, it.text.clone()));
    let disallows = |body: &[u8]| {
        let file = File::read(body);
        let is_ban = |line: adab_robots::Line| {
            line.field == adab_robots::Field::Disallow && !line.value.is_empty()
        };
        file.markup_line().is_none() && file.robots().lines().any(is_ban)
    };
    let in_files =
        evidence.side_files.iter().filter(|it| it.body.as_deref().is_some_and(disallows));
    let (urls, places): (Vec<_>, Vec<_>) =
        on_page.chain(in_files.map(|it| (&it.url, Text::each(|_| path_of(&it.url))))).unzip();
    if let Some(url) = urls.first() {
        let message = text!(
            "training is refused only by {places}, which few operators promise to honour",
            "لا يرفض التدريبَ إلا {places}، وقليل من المشغّلين يتعهد باحترام ذلك",
            places = listed(&places)
        );
        (review.report(Check::UsageSignalOutOfReach, url, None, message))
            .help(Text::new("keep that, and block the training tokens too; --block training gives the diff", "أبقِ ذلك، وامنع زواحف التدريب بأسمائها أيضًا؛ يعطيك الخيار `--block training` التعديل اللازم"));
    }
}
