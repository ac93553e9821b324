package render

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// rulesAt names the rules that judge captures under a value of --at other than report.AtFetch.
func rulesAt(at string) string {
	switch at {
	case report.AtLatest:
		return "each site's latest rules"
	case report.AtLastGood:
		return "each site's latest readable rules"
	case report.AtEver:
		return "the strictest rules that each site ever served"
	}
	return "the rules as they stood at " + excerpt(at)
}

// policiesAt names the rules that the figures on blocking describe.
func policiesAt(at string) string {
	if at == report.AtFetch {
		return rulesAt(report.AtLatest)
	}
	return rulesAt(at)
}

// An explanation puts the cause of an unknown verdict in plain words. Only the remedy may name flags and columns.
type explanation struct{ Meaning, Remedy string }

var causes = map[string]explanation{
	string(analyze.ReasonNoRobots): {"the inputs hold no copy of the site's robots.txt",
		"supply one with --robots, for the same scheme, host and port"},
	string(analyze.ReasonBeforeFirstFetch): {"the site's robots.txt was only fetched later",
		"use --at latest, or see nearest_verdict"},
	string(analyze.ReasonStale): {"the last copy of robots.txt was too old", "raise --max-age, or use --at latest"},
	string(analyze.ReasonOtherClient): {"only other clients asked for robots.txt, and they were not given it",
		"supply this crawler's own requests with --robots, or the file with --robots ORIGIN=FILE"},
	string(analyze.ReasonRulesChanged): {"robots.txt forbade it, but a recent copy did not",
		"lower --max-age, or see nearest_verdict"},
	string(analyze.ReasonUnresolved): {"robots.txt led to a record that is not in the inputs",
		"add the rest of the crawl with --robots"},
	tally.CauseUnfollowed: {"robots.txt redirected, and no request for the target is recorded",
		"the crawler may never have followed it: supply the target's file with --robots ORIGIN=FILE"},
	tally.CauseDropped: {"robots.txt failed or redirected, and Common Crawl may have dropped what came next",
		"it keeps one capture of a URL: use --at last-good with another crawl's files in --robots"},
	string(analyze.ReasonDamaged): {"the copy of robots.txt is damaged",
		"supply a sound one with --robots ORIGIN=FILE"},
	string(analyze.ReasonBadURL):  {"the URL cannot be read", "correct it in the input"},
	string(analyze.ReasonBadTime): {"the time cannot be read", "correct it in the input, or check --time-column"},
}

// explainCause returns the explanation of a cause, or the cause itself if there is none.
func explainCause(cause string) explanation {
	return cmp.Or(causes[cause], explanation{cause, "see nearest_verdict"})
}

// outcomes puts the outcome of a robots.txt fetch in plain words.
var outcomes = map[analyze.Outcome]string{
	analyze.OutcomeRules:            "The site served a file",
	analyze.OutcomeUnavailable:      "The site had none, so all is allowed",
	tally.Refused:                   "It refused or failed, as with 401 or 403, and the dialect then allows all",
	analyze.OutcomeTooManyRedirects: "Too many redirects, so all is allowed",
	analyze.OutcomeUnreachable:      "The server failed or did not answer",
	analyze.OutcomeForbidden:        "The server refused access",
	analyze.OutcomeUnresolved:       "It pointed to a record not in the inputs",
	analyze.OutcomeDamaged:          "The archived answer is damaged",
	analyze.OutcomeBadTime:          "A table has it, with a time that cannot be read",
	analyze.OutcomeLogged:           "A log shows the request, but not the file",
	tally.NotFetched:                "The inputs hold no usable request for it",
}

// describeChange puts the change in words.
func describeChange(a tally.PolicyChange) string {
	switch {
	case a.To == robots.PolicyAll:
		return "Began blocking fully"
	case a.To == robots.PolicyNone:
		return "Stopped blocking"
	case a.From == robots.PolicyAll:
		return "Stopped blocking fully, and still blocks partly"
	}
	return "Began blocking partly"
}

// clientName is ClientName, cut to the length that a report shows.
func clientName(client analyze.Client) string { return shortExcerpt(ClientName(client)) }

// ClientName names a client so that the name can stand in a sentence, as "GPTBot" or "a browser".
func ClientName(client analyze.Client) string {
	switch client {
	case "":
		return "an unknown client"
	case analyze.Browser:
		return "a browser"
	case analyze.OtherCrawlers:
		return "other crawlers"
	case analyze.Unnamed:
		return "a client with no User-Agent"
	}
	return string(client)
}

// pageRules puts each of tally.PageRules in plain words.
var pageRules = map[string]string{
	"noarchive": "Keep no copy",
	"nofollow":  "Follow no links",
	"noindex":   "Do not index",
	"none":      "Do not index or follow links",
	"noai":      "Do not use for AI",
}

// purposes puts the purposes of the built-in crawlers in plain words.
var purposes = map[string]string{
	"ai-training": "AI training",
	"ai-search":   "AI search",
	"ai-user":     "AI assistant, on request",
	"search":      "web search",
}

// lossRemedies say what to do about each kind of problem that can lose records, as docs/output.md does.
var lossRemedies = map[string]string{
	"truncated": "Compare the file's size with the source's, and fetch it again. " +
		"If the crawler was stopped, the rest was never written.",
	"corrupt_member":   "Restore the file from another copy. gzip -t or zstd -t confirms the damage.",
	"bad_checksum":     "Restore the file. To audit what is there at your own risk, decompress it first.",
	"window_too_large": "Raise --memory. Or decompress the file with zstd -d --long=31.",
	"wrong_length":     "Look at the bytes that the fault names.",
	"short_record":     "If the fault gives a range in doubt, check that the URLs there belong to the crawl.",
	"bad_header":       "Restore the file from another copy.",
	"header_too_long":  "Look at the record: this is damage or a hostile server.",
	"zeroed_robots":    "Restore the file from another copy, or supply the robots.txt as ORIGIN=FILE.",
	"bad_wacz":         "Fetch the WACZ again, or unzip it and audit its archive folder.",
	"bad_har":          "Export the HAR again, or correct the entry that the fault names.",
	"bad_row":          "Correct the row that the fault names, or export the table again.",
	"row_too_long":     "Look for a quote that is never closed, or drop the large column.",
	"bad_table_data":   "Fetch or export the table again.",
	"unreadable_input": "Remove the cause that the fault gives, and run again with --overwrite.",
}

func lossRemedy(code string) string {
	return cmp.Or(lossRemedies[code], "Look the code up in the manual's page on problems.")
}
