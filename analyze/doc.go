// Package analyze holds every rule that leads to a verdict, an opt-out state or a
// site's statistics. It does no I/O.
//
// The fetches of one origin's /robots.txt come in, with redirects and revisits
// already followed, and make a [Timeline]. The timeline then answers three questions:
//
//   - [Timeline.JudgeCapture]: was this agent allowed to fetch this URL, and by which line?
//   - [Timeline.OptOut]: what did the site say about using the URL for AI training?
//   - [Timeline.State]: how does the site treat this agent as a whole?
//
// [SiteCounts] adds up the judgements of an origin's captures. [JudgeBySiblings] tries the rules
// of the other scheme, or of the host with or without "www.", where an origin's own give no verdict.
//
// The principle is to say Disallowed only when no compliant crawler could have
// fetched the URL, and Unknown rather than guess.
package analyze
