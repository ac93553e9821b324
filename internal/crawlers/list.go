package crawlers

import (
	"slices"
	"strings"
)

// A Crawler is an agent that robots.txt files are known to name.
type Crawler struct {
	Token    string `json:"token"`
	Operator string `json:"operator"`
	Purpose  string `json:"purpose"`
}

// Set returns the name by which --agent asks for all crawlers of c's purpose.
func (c Crawler) Set() string { return "@" + c.Purpose }

const (
	aiTraining = "ai-training" // collects or controls data for training models
	aiSearch   = "ai-search"   // builds the index behind an assistant's answers
	aiUser     = "ai-user"     // fetches a page when a user asks an assistant to
	search     = "search"      // builds a web search index
)

// builtIn keeps the crawlers of one purpose together. The first of each is the
// audited agent when its set is named first. Former names stay, because sites still use them.
var builtIn = []Crawler{
	{"GPTBot", "OpenAI", aiTraining},
	{"ClaudeBot", "Anthropic", aiTraining},
	{"anthropic-ai", "Anthropic", aiTraining},
	{"CCBot", "Common Crawl", aiTraining},
	{"Google-Extended", "Google", aiTraining},
	{"Applebot-Extended", "Apple", aiTraining},
	{"meta-externalagent", "Meta", aiTraining},
	{"FacebookBot", "Meta", aiTraining},
	{"Amazonbot", "Amazon", aiTraining},
	{"Bytespider", "ByteDance", aiTraining},
	{"AI2Bot", "Allen Institute for AI", aiTraining},
	{"Ai2Bot-Dolma", "Allen Institute for AI", aiTraining},
	{"cohere-training-data-crawler", "Cohere", aiTraining},
	{"PanguBot", "Huawei", aiTraining},
	{"DeepSeekBot", "DeepSeek", aiTraining},
	{"Diffbot", "Diffbot", aiTraining},
	{"omgili", "Webz.io", aiTraining},
	{"Webzio-Extended", "Webz.io", aiTraining},
	{"omgilibot", "Webz.io", aiTraining},
	{"Claude-Web", "Anthropic", aiTraining},
	{"cohere-ai", "Cohere", aiTraining},
	{"MistralAI-Training", "Mistral AI", aiTraining},
	{"img2dataset", "Open source", aiTraining},

	{"OAI-SearchBot", "OpenAI", aiSearch},
	{"Claude-SearchBot", "Anthropic", aiSearch},
	{"PerplexityBot", "Perplexity", aiSearch},
	{"Amzn-SearchBot", "Amazon", aiSearch},
	{"meta-webindexer", "Meta", aiSearch},
	{"MistralAI-Index", "Mistral AI", aiSearch},

	{"ChatGPT-User", "OpenAI", aiUser},
	{"Claude-User", "Anthropic", aiUser},
	{"Perplexity-User", "Perplexity", aiUser},
	{"MistralAI-User", "Mistral AI", aiUser},
	{"DuckAssistBot", "DuckDuckGo", aiUser},
	{"meta-externalfetcher", "Meta", aiUser},
	{"Amzn-User", "Amazon", aiUser},

	{"Googlebot", "Google", search},
	{"bingbot", "Microsoft", search},
	{"YandexBot", "Yandex", search},
	{"Baiduspider", "Baidu", search},
	{"Applebot", "Apple", search},
	{"PetalBot", "Huawei", search},
	{"Slurp", "Yahoo", search},
}

// All returns the built-in crawlers.
func All() []Crawler { return slices.Clone(builtIn) }

// Lookup returns the built-in crawler with a token, in any case.
func Lookup(token string) (Crawler, bool) {
	i := slices.IndexFunc(builtIn, func(c Crawler) bool { return strings.EqualFold(c.Token, token) })
	if i < 0 {
		return Crawler{}, false
	}
	return builtIn[i], true
}

// MayTrain reports whether an agent may collect data for training: it is built in with that purpose, or is not known.
func MayTrain(token string) bool {
	c, isKnown := Lookup(token)
	return !isKnown || c.Purpose == aiTraining
}

func isBuiltIn(token string) bool {
	_, ok := Lookup(token)
	return ok
}

// Sets returns the names of the built-in sets, each with its "@".
func Sets() []string {
	var names []string
	for _, c := range builtIn {
		names = append(names, c.Set())
	}
	return slices.Compact(names)
}
