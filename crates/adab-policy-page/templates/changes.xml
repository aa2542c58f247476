<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:uuid:{{ self.id(0) }}</id>
<title>Changes to the policy of the {{ policy.terms.token }} crawler</title>
{% if let Some(latest) = policy.changelog.first() %}<updated>{{ self.time(latest) }}</updated>{% endif %}
<author><name>{{ policy.terms.operator.as_deref().unwrap_or(policy.terms.contact_text()) }}</name></author>
<link rel="alternate" href="{{ self::ENGLISH }}"/>
{% for version in policy.changelog -%}
<entry>
<id>urn:uuid:{{ self.id(*version.version) }}</id>
<title>Version {{ version.version }}</title>
<updated>{{ self.time(version) }}</updated>
<link rel="alternate" hreflang="en" href="{{ self::ENGLISH }}#changes"/>
<link rel="alternate" hreflang="ar" href="{{ self::ARABIC }}#changes"/>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
{% for language in [Language::English, Language::Arabic] -%}
<ul lang="{{ language.tag() }}" dir="{{ language.direction() }}">{% include "entries.html" %}</ul>
{% endfor -%}
</div></content>
</entry>
{% endfor -%}
</feed>
