package crawlers

import "strings"

const (
	anthropicAddresses = "https://claude.com/crawling/bots.json"
	googleAddresses    = "https://developers.google.com/static/crawling/ipranges/common-crawlers.json"
)

// addressLists say where operators publish the addresses of their crawlers, by token in lower case.
// Those that do not end in .json are pages that show the JSON.
var addressLists = map[string]string{
	"gptbot":            "https://openai.com/gptbot.json",
	"oai-searchbot":     "https://openai.com/searchbot.json",
	"chatgpt-user":      "https://openai.com/chatgpt-user.json",
	"claudebot":         anthropicAddresses,
	"claude-searchbot":  anthropicAddresses,
	"claude-user":       anthropicAddresses,
	"ccbot":             "https://index.commoncrawl.org/ccbot.json",
	"perplexitybot":     "https://www.perplexity.com/perplexitybot.json",
	"perplexity-user":   "https://www.perplexity.com/perplexity-user.json",
	"mistralai-index":   "https://mistral.ai/mistralai-index-ips.json",
	"mistralai-user":    "https://mistral.ai/mistralai-user-ips.json",
	"duckassistbot":     "https://duckduckgo.com/duckassistbot.json",
	"googlebot":         googleAddresses,
	"googlebot-image":   googleAddresses,
	"googlebot-video":   googleAddresses,
	"googleother":       googleAddresses,
	"googleother-image": googleAddresses,
	"googleother-video": googleAddresses,
	"bingbot":           "https://www.bing.com/toolbox/bingbot.json",
	"applebot":          "https://search.developer.apple.com/applebot.json",
	"amazonbot":         "https://developer.amazon.com/amazonbot/ip-addresses/",
	"amzn-searchbot":    "https://developer.amazon.com/amazonbot/searchbot-ip-addresses/",
	"amzn-user":         "https://developer.amazon.com/amazonbot/live-ip-addresses/",
}

// AddressList returns the web address at which the crawler's operator publishes its addresses, or "" if none is known.
func AddressList(token string) string { return addressLists[strings.ToLower(token)] }

// unbound holds the fetchers whose operators say that robots.txt may not apply to them, since a user asks for each page.
var unbound = wordSet("chatgpt-user perplexity-user meta-externalfetcher amzn-user")

// IsUnbound reports whether the crawler's operator says that robots.txt does not bind it.
func IsUnbound(token string) bool { return unbound[strings.ToLower(token)] }
