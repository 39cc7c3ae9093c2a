<?xml version="1.0" encoding="UTF-8"?>
{% set base = config.public_url or base_url %}
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ config.title[:16] }}</ShortName>
  <Description>{{ config.title }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml" width="16" height="16">{{ base }}static/icon.svg</Image>
  <Url type="text/html" method="get" template="{{ base }}?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ base }}opensearch/suggest?q={searchTerms}"/>
</OpenSearchDescription>
