package crawlers

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze"
)

func TestKindsOfClient(t *testing.T) {
	const browser, other = "browser", analyze.CrawlerKind("")
	for want, userAgents := range map[analyze.CrawlerKind][]string{
		analyze.CrawlerBuiltIn: {
			"Mozilla/5.0 (compatible; gptbot/1.2; +https://openai.com/gptbot)", "Googlebot-Image/1.0",
			"Baiduspider+(+http://bots.example/spider.htm)", "Baiduspider-image+(+http://bots.example/spider.htm)",
			"Mozilla/5.0+(compatible;+bingbot/2.0;++http://www.bing.com/bingbot.htm)",
		},
		analyze.CrawlerTool: {
			"okhttp/4.9.0", "curl/8.5.0", "python-requests/2.31.0", "Python/3.11 aiohttp/3.9.1", "Go-http-client/2.0",
			"Wget/1.21.3 (linux-gnu)", "Java/17.0.2", "Dart/3.0 (dart:io)", "node", "axios/1.6.0",
			"lua-resty-http/0.17 (Lua)", "libcurl-agent/1.0", "git/2.39.2", "Amazon CloudFront", "null", "[REDACTED]",
		},
		analyze.CrawlerMonitor: {
			"ELB-HealthChecker/2.0", "kube-probe/1.29", "GoogleHC/1.0", "Consul Health Check", "Envoy/HC",
			"Amazon-Route53-Health-Check-Service (ref 1; report http://amzn.example/1)", "Uptime-Kuma/1.23.11",
			"Mozilla/5.0+(compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)", "Blackbox Exporter/0.24.0",
			"Pingdom.com_bot_version_1.4_(http://www.pingdom.com/)", "WordPress/6.5; https://site.example",
			"Apache/2.4.57 (Debian) (internal dummy connection)", "check_http/v2.3.3 (monitoring-plugins 2.3.3)",
			"Drupal/10.2 (+https://www.drupal.org/) GuzzleHttp/7", "WP Rocket/Preload", "vercel-cron/1.0",
		},
		other: {"Scrapy/2.14.2 (+https://scrapy.org)", "BrandMonitorBot/1.0",
			"HastyCrawler/1.0 (+https://hasty.example/)", "NewsBot/1.0 (+https://uptime.example/bot)", "HttpsBot/1.0",
			"Apache Nutch/1.19 (+http://nutch.example)", "HTTrack/3.0"},
		browser: {
			"[FBAN/FB4A;FBAV/500.0.0.1.2;FBBV/100200300;FBDM/{density=2.0,width=720,height=1500};FBLC/en_GB;]",
			"[FBAN/Orca-Android;FBAV/400.0.0.1.2;FBPN/com.facebook.orca;]", "okhttp/4.9.0 (Android 14)",
			"Mozilla/4.0 (compatible; ms-office; MSOffice 16)",
		},
	} {
		for _, userAgent := range userAgents {
			token := ProductToken(userAgent)
			got := KindOf(token, userAgent)
			if token == "" {
				got = browser
			}
			if got != want {
				t.Errorf("%q is %q of the kind %q, want %q", userAgent, token, got, want)
			}
		}
	}
}

func TestWhatIsKnownOfOperatorsIsOfKnownCrawlers(t *testing.T) {
	for _, token := range slices.AppendSeq(slices.Collect(maps.Keys(addressLists)), maps.Keys(unbound)) {
		if !isBuiltIn(token) && !strings.HasPrefix(token, "google") {
			t.Errorf("%s is not built in", token)
		}
	}
}
