package crawlers

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// httpTools begin the strings of general HTTP libraries and tools, which people's apps and scripts send too.
var httpTools = wordSet(`curl libcurl wget wget2 httpie aria2 python python-requests python-urllib python-urllib3
	python-httpx python-httplib2 pycurl aiohttp libwww-perl lwp-trivial go-http-client go-resty fasthttp java
	java-http-client apache-httpclient apache-httpasyncclient jakarta jersey reactornetty okhttp ktor ktor-client dart
	node node-fetch undici axios got superagent bun deno php guzzlehttp guzzle symfony ruby faraday typhoeus http.rb
	rest-client restsharp reqwest hackney postmanruntime insomnia powershell windowspowershell winhttp`)

// otherTools begin the strings of programs that fetch what a person or an app asks for, or stand for a missing value.
var otherTools = wordSet(`git pip npm yarn rclone lavf ahc jetty vert.x-webclient apache-cxf mojolicious ureq httr
	unirest-java node-superagent null undefined unknown none redacted`)

// cloudFront is what that CDN sends to a site in place of each visitor's User-Agent.
const cloudFront = "amazon cloudfront"

// isLibrary reports whether a token in lower case is named as HTTP libraries are, such as "lua-resty-http".
func isLibrary(token string) bool {
	return (strings.Contains(token, "http") || strings.Contains(token, "curl")) && !IsName(token)
}

// monitorWords begin the strings of health checks, of monitors, and of software that calls its own site.
var monitorWords = wordSet(`kube-probe googlehc envoy consul prometheus blackbox blackbox-exporter blackbox_exporter
	zabbix nagios icinga monit gatus site24x7 newrelicpinger datadog jetmon updown.io freshpingbot
	cloudflare-traffic-manager alwayson wordpress haproxy varnish checkly jetpack drupal next.js vercel-cron
	google-cloud-scheduler`)

// monitorSigns may stand anywhere in such a string.
var monitorSigns = []string{
	"healthcheck", "health-check", "health check", "health probe", "uptime", "pingdom", "statuscake", "synthetics",
	"load balancer agent", "traffic manager endpoint monitor", "readinessprobe", "livenessprobe", "check_http",
	"internal dummy connection", "wp rocket",
}

// A Program is what a User-Agent says of its sender.
type Program struct {
	Token string // as from ProductToken
	Kind  analyze.CrawlerKind
}

// Classify reads a User-Agent. It remembers the result for all the readers of a process.
func Classify(userAgent string) Program { return classify(userAgent) }

var classify = memoize(func(userAgent string) Program {
	token := ProductToken(userAgent)
	return Program{token, KindOf(token, userAgent)}
})

// KindOf returns what kind of program sent a User-Agent that has the product token.
func KindOf(token, userAgent string) analyze.CrawlerKind {
	token = strings.ToLower(token)
	family, _, _ := strings.Cut(token, "-")
	// The address that a crawler gives for contact may hold any word.
	words := slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(userAgent), isSeparator), isContact)
	text := strings.Join(words, " ")
	hasSign := func(sign string) bool { return strings.Contains(text, sign) }
	switch {
	case token == "":
		return ""
	case isBuiltIn(token) || isBuiltIn(family) || addressLists[token] != "":
		return analyze.CrawlerBuiltIn
	case monitorWords[token] || slices.ContainsFunc(monitorSigns, hasSign):
		return analyze.CrawlerMonitor
	case httpTools[token] || otherTools[token] || isLibrary(token) || text == cloudFront:
		return analyze.CrawlerTool
	}
	return ""
}
