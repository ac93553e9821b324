package main

const newsRobots = `User-agent: GPTBot
User-agent: ClaudeBot
User-agent: CCBot
User-agent: Google-Extended
User-agent: Bytespider
Disallow: /

User-agent: *
Content-Signal: search=yes, ai-train=no
Disallow: /search
Disallow: /subscribers/
Allow: /subscribers/join

Sitemap: https://news.example/sitemap.xml
`

const shopRobots = `User-agent: *
Disallow: /cart
Disallow: /account/
Disallow: /*?sort=
Disallow: /*.pdf$

Clean-param: ref&utm_source /products/
Sitemap: https://shop.example/sitemap.xml
`

const blogRobots = `User-agent: *
Disallow: /wp-admin/
Allow: /wp-admin/admin-ajax.php

User-agent: GPTBot
Disallow: /
`

const wikiRobots = `User-agent: *
Crawl-delay: 10
Disallow: /edit/
Content-Usage: train-ai=y, search=y
`

const wikiRobotsLater = wikiRobots + "Disallow: /history/\n"

const forumRobots = `User-agent: *
Disallow: /members/
`

const photosRobots = `License: https://photos.example/license.xml

User-agent: ExampleBot
Disallow: /originals/
Content-Usage: train-ai=n
Content-Usage: /public-domain/ train-ai=y

User-agent: Googlebot
Allow: /

User-agent: *
Disallow: /
`

const libraryTDMRep = `[
  {"location": "/open-access/", "tdm-reservation": 0},
  {"location": "/journals/", "tdm-reservation": 1, "tdm-policy": "https://library.example/tdm-policy.json"}
]
`

// exampleRobots is for check and lint.
const exampleRobots = `# robots.txt for https://example.com
User-agent: *
Disallow: /private/
Allow: /private/press/
Disallow: /*.pdf$
Crawl-delay: 5

User-agent: GPTBot
User-agent: CCBot
Disallow: /

Sitemap: https://example.com/sitemap.xml
`
