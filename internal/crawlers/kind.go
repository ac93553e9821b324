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

// monitorWords begin the strings of health checks, of monitors, and of software that calls its own site.
var monitorWords = wordSet(`kube-probe googlehc envoy consul prometheus blackbox blackbox-exporter blackbox_exporter
	zabbix check_http nagios icinga monit gatus site24x7 newrelicpinger datadog jetmon updown.io freshpingbot
	cloudflare-traffic-manager alwayson wordpress apache`)

// monitorSigns may stand anywhere in such a string.
var monitorSigns = []string{
	"healthcheck", "health-check", "health check", "health probe", "uptime", "pingdom", "statuscake", "synthetics",
	"load balancer agent", "traffic manager endpoint monitor",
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
	hasSign := func(sign string) bool { return strings.Contains(userAgent, sign) }
	switch userAgent = strings.ToLower(userAgent); {
	case token == "":
		return ""
	case isBuiltIn(token) || isBuiltIn(family) || addressLists[token] != "":
		return analyze.CrawlerBuiltIn
	case monitorWords[token] || slices.ContainsFunc(monitorSigns, hasSign):
		return analyze.CrawlerMonitor
	case httpTools[token]:
		return analyze.CrawlerTool
	}
	return ""
}
