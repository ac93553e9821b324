package overview

// A term puts one of the tables' codes in plain words.
type term struct {
	Code    string
	Meaning string
	Remedy  string
}

// unknownReasons explains each reason that an unknown verdict can have.
var unknownReasons = []term{
	{"no_robots", "the inputs hold no robots.txt for the site", "supply one with --robots"},
	{"before_first_fetch", "captured before the site's robots.txt was", "use --at latest, or see nearest_verdict"},
	{"stale", "the last copy of robots.txt was too old", "raise --max-age, or use --at latest"},
	{"rules_changed", "robots.txt had only just begun to disallow it", "lower --max-age, or see nearest_verdict"},
	{"unresolved", "robots.txt led to a record that is not in the inputs", "add the rest of the crawl with --robots"},
	{"damaged", "the copy of robots.txt is damaged", "supply a sound one with --robots"},
	{"bad_url", "the URL cannot be read", "correct it in the input"},
	{"bad_time", "the time cannot be read", "correct it in the input, or check --time-column"},
}

// notFetched stands for the outcome of a site with no fetch, which is null in the tables.
const notFetched = "not_fetched"

// outcomes explains what a request for robots.txt can come to.
var outcomes = []term{
	{Code: "rules", Meaning: "The site served a file"},
	{Code: "unavailable", Meaning: "The site had none, so all is allowed"},
	{Code: "too_many_redirects", Meaning: "Too many redirects, so all is allowed"},
	{Code: "unreachable", Meaning: "The server failed or did not answer"},
	{Code: "forbidden", Meaning: "The server refused access"},
	{Code: "unresolved", Meaning: "The answer is not in the inputs"},
	{Code: "damaged", Meaning: "The archived answer is damaged"},
	{Code: notFetched, Meaning: "The inputs hold no request for it"},
}

// lookUp lets a code that has no plain words stand for itself.
func lookUp(terms []term, code string) term {
	for _, t := range terms {
		if t.Code == code {
			return t
		}
	}
	return term{Code: code, Meaning: code}
}
