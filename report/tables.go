package report

import "slices"

// The tables of an audit.
var (
	// URLs has one row per capture.
	URLs = Table[URL]{"urls", "capture", 10 << 20, urlColumns}
	// Sites has one row per origin and agent.
	Sites = Table[Site]{"sites", "origin and agent, also where the origin has no pages", 2 << 20, siteColumns}
	// Robots has one row per fetch of a robots.txt.
	Robots = Table[Fetch]{"robots", "fetch of a robots.txt", 2 << 20, fetchColumns}
	// Bodies has one row per distinct robots.txt in a part.
	Bodies = Table[Body]{"bodies", "distinct robots.txt in a part; parts may repeat one another's", 1 << 20,
		bodyColumns}
	// Groups has one row per origin, body and agent named in it.
	Groups = Table[Group]{"groups", "origin, body and agent named in it", 1 << 20, groupColumns}
	// Rules has one row per rule that decided a capture.
	Rules = Table[Rule]{"rules", "rule that decided a capture, " +
		"for the audited agent and for each other agent asked for", 1 << 20, ruleColumns}
	// Problems has one row per fault in the input.
	Problems = Table[Problem]{"problems", "fault in the input", 1 << 20, problemColumns}
	// Signals has one row per opt-out statement.
	Signals = Table[Signal]{"signals", "opt-out statement; empty with `--signals=false`", 1 << 20, signalColumns}
)

// Meanings that several tables share.
const (
	originMeaning  = "Scheme, host and port: lower case, punycode, no default port"
	policyMeaning  = "The rules forbid `none`, `some` or `all` URLs"
	addressMeaning = "The client's address, from a server's log: the one that was checked, if any was"
	checkMeaning   = "In a server's log: `in_range` or `outside_range` of `--addresses`, `no_address` if there was " +
		"none to check, or `unchecked` if none were given for the crawler"
	bodyReference = "Joins to `bodies`"
)

func urlColumns(r *URL) []column {
	return slices.Concat([]column{
		stringColumn("url", &r.URL, prefixed, "As archived, less one enclosing `<` `>` pair"),
		stringColumn("origin", &r.Origin, nullable|sorted, originMeaning+". Null if the URL cannot be read"),
		stringColumn("url_host_name", &r.Host, nullable|sorted, "The origin's host"),
		timeColumn("fetch_time", &r.FetchTime, "When the URL was captured"),
		statusColumn("fetch_status", &r.FetchStatus, "HTTP status"),
		stringColumn("record_type", &r.RecordType, repetitive, "`response` (ARC records too), `revisit`, `resource`, `conversion`, `request`, or `listed` for a row of a URL table"),
		stringColumn("agent", &r.Agent, repetitive,
			"The agent that the verdict is for: the first one asked for, or else the capture's own crawler"),
		stringColumn("verdict", &r.Verdict, repetitive, "`allowed`, `disallowed` or `unknown`"),
		stringColumn("reason", &r.Reason, repetitive, "Why the verdict is what it is, such as `rule`, `exempt` or `no_robots`"),
		stringColumn("nearest_verdict", &r.NearestVerdict, repetitive, "The best guess: the verdict where that is known, else the answer of the usable fetch nearest in time, else `unknown`"),
		stringColumn("rule", &r.Rule, nullable|repetitive, "The deciding rule, such as `Disallow: /private`"),
		lineColumn("rule_line", &r.RuleLine, nullable, "The rule's line in the robots.txt, from 1"),
		stringColumn("robots_id", &r.RobotsID, nullable|repetitive, "The fetch that the row cites. Joins to `robots`"),
		optionalIntColumn("robots_age_seconds", &r.RobotsAgeSeconds, "Seconds from that fetch to the capture").varied(),
		stringsColumn("disallowed_agents", &r.DisallowedAgents, "Those of all the agents asked for whose verdict is `disallowed`"),
		stringColumn("clean_url", &r.CleanURL, nullable, "The URL as Clean-param leaves it, where that changes it"),
		stringColumn("ai_training", &r.AITraining, nullable|repetitive, "`reserved` if a statement in force opts out, else `granted` if one opts in"),
	}, placeColumns(&r.Place, "the capture's record"), requestColumns(&r.Request, &r.userAgentKey), []column{
		stringColumn("method", &r.Method, nullable|repetitive, "The request's method"),
		stringColumn("referrer", &r.Referrer, nullable|repetitive, "Its Referer header, or the `via` of a Heritrix log"),
		stringColumn("client_ip", &r.ClientIP, nullable|repetitive, addressMeaning),
		stringColumn("fetch_redirect", &r.FetchRedirect, nullable, "The URL that the response redirects to"),
		stringColumn("robots_origin", &r.RobotsOrigin, nullable|repetitive,
			"The origin of the fetch that the row cites. It differs from `origin` only under `--match`"),
		stringColumn("crawler_dialect", &r.CrawlerDialect, nullable|repetitive,
			"For a disallowed capture that was judged for its own crawler: that crawler's dialect, if it is known"),
		stringColumn("crawler_verdict", &r.CrawlerVerdict, nullable|repetitive, "The verdict in that dialect"),
		stringColumn("finding", &r.Finding, nullable|repetitive,
			"What a disallowed capture shows about its client: `outside_range`, `own_parser`, `what_if`, "+
				"`unidentified`, `unverified` or `breach`"),
		stringColumn("input_kind", &r.InputKind, nullable|repetitive,
			"`archive`, `server_log`, `crawl_log`, `har` or `table`"),
		boolColumn("robots_hop", &r.IsHop, "Whether a fetch of robots.txt was redirected to this capture"),
		boolColumn("bad_time", &r.BadTime, "Whether the input gives a time that cannot be read"),
		stringColumn("crawler_kind", &r.CrawlerKind, nullable|repetitive,
			"`built_in`, `tool` for a general HTTP library or tool, or `monitor`. Null for any other client"),
		stringColumn("address_check", &r.AddressCheck, nullable|repetitive, checkMeaning),
		boolColumn("refused_elsewhere", &r.RefusedElsewhere, "Whether it is a disallowed line of a server's log, "+
			"whose client's name was refused robots.txt at another address within max-age"),
		boolColumn("not_sent", &r.NotSent, "Whether a HAR, or Heritrix's status 0, shows that the request was never sent"),
	})
}

func requestColumns(r *Request, userAgentKey *int) []column {
	return []column{
		stringColumn("user_agent", &r.UserAgent, nullable|repetitive, "The request's User-Agent").keyedBy(userAgentKey),
		stringColumn("crawler", &r.Crawler, nullable|repetitive,
			"The client's product token. Null for a browser, and for a client with no name or an unknown one"),
		stringColumn("client_kind", &r.ClientKind, nullable|repetitive,
			"`crawler`, `browser`, or `unnamed` for a request with no User-Agent. Null if the client is unknown"),
		optionalIntColumn("time_precision_us", &r.TimePrecisionMicros,
			"The unit of the last digit of `fetch_time` in the input, in microseconds"),
		optionalIntColumn("record_number", &r.RecordNumber,
			"For a fetch's or a known client's record with no offset: its place among the file's captures, from 1").varied(),
	}
}

func placeColumns(p *Place, record string) []column {
	return []column{
		stringColumn("warc_filename", &p.File, nullable|repetitive,
			"The file that holds "+record+", by its full path as given"),
		optionalIntColumn("warc_record_offset", &p.Offset, "Where the record's own gzip member or zstd frame "+
			"starts, or the record in a plain file. Null if it has none of its own").varied(),
		optionalIntColumn("warc_record_length", &p.Length, "Its length there, in bytes").varied(),
	}
}

func siteColumns(r *Site) []column {
	return []column{
		stringColumn("origin", &r.Origin, sorted, originMeaning),
		stringColumn("url_host_name", &r.Host, nullable|sorted, "The origin's host"),
		stringColumn("url_host_registered_domain", &r.RegisteredDomain, nullable|repetitive,
			"The host's registered domain, by the Public Suffix List"),
		stringColumn("agent", &r.Agent, repetitive, "One of the agents asked for. Without `--agent`: the summary's agent, or one that made captures here"),
		countColumn("captures", &r.Captures, "The origin's captures that were judged for the agent, less those that are `exempt`, `not_fetched` or `not_a_crawler`"),
		countColumn("allowed", &r.Allowed, "Of those, the ones allowed for the agent"),
		countColumn("disallowed", &r.Disallowed, "The ones disallowed"),
		countColumn("unknown", &r.Unknown, "The ones with no certain verdict"),
		countColumn("unreachable", &r.Unreachable, "The disallowed captures whose reason is `unreachable`"),
		countColumn("nearest_disallowed", &r.NearestDisallowed, "The captures whose nearest verdict is `disallowed`"),
		doubleColumn("disallowed_share", &r.DisallowedShare, "`disallowed / (allowed + disallowed)`. Null if both are 0"),
		timeColumn("first_fetch_time", &r.FirstFetchTime, "The time of the first capture that is not exempt"),
		timeColumn("last_fetch_time", &r.LastFetchTime, "The time of the last capture that is not exempt"),
		countColumn("robots_fetches", &r.RobotsFetches, "Fetches of the origin's robots.txt"),
		countColumn("robots_versions", &r.RobotsVersions, "Distinct bodies among them"),
		stringColumn("robots_outcome", &r.RobotsOutcome, nullable|repetitive, "The `outcome` of the fetch that `--at` chooses, "+
			"which under `--at fetch` is the agent's own latest, or else the latest. "+
			"The next five columns describe the last good fetch up to that one"),
		stringColumn("policy", &r.Policy, nullable|repetitive, policyMeaning),
		optionalBoolColumn("agent_named", &r.AgentNamed, "Whether a group names the agent"),
		optionalIntColumn("allow_rules", &r.AllowRules, "Allow rules that apply to the agent"),
		optionalIntColumn("disallow_rules", &r.DisallowRules, "Disallow rules that apply to the agent"),
		doubleColumn("crawl_delay", &r.CrawlDelay, "The agent's Crawl-delay, in seconds"),
		optionalIntColumn("crawl_delay_breaches", &r.CrawlDelayBreaches, "Gaps between one client's consecutive "+
			"captures that are shorter than the delay, even after adding the timestamps' precision"),
		optionalIntColumn("ai_training_reserved", &r.AITrainingReserved, "Captures whose `ai_training` is `reserved`. Null with `--signals=false`"),
		optionalIntColumn("ai_training_granted", &r.AITrainingGranted, "Captures whose `ai_training` is `granted`. Null with `--signals=false`"),
		optionalIntColumn("robots_requests", &r.RobotsRequests,
			"How often the agent itself asked for robots.txt. Null where clients are unknown"),
	}
}

func fetchColumns(r *Fetch) []column {
	columns := []column{
		stringColumn("robots_id", &r.RobotsID, required, "Names the fetch. An opaque string"),
		stringColumn("origin", &r.Origin, required, "The origin whose robots.txt was asked for"),
		timeColumn("fetch_time", &r.FetchTime, "The time of the first hop, or five minutes before the last hop if that is later. Null for a file with no date, and for a time that cannot be read"),
		statusColumn("fetch_status", &r.FetchStatus, "HTTP status of the last hop"),
		stringColumn("outcome", &r.Outcome, repetitive, "`rules`, `unavailable`, `unreachable`, `forbidden`, `too_many_redirects`, `unresolved`, `damaged`, `logged` for a line of a log that is not a refusal, or `bad_time` for a row of a table whose time cannot be read"),
		structsColumn("redirect_chain", &r.RedirectChain, hopColumns, "The hops, in order. Empty where there is a `fetch_kind`"),
		stringColumn("body_sha256", &r.BodySHA256, nullable, bodyReference),
		optionalIntColumn("body_bytes", &r.BodyBytes, "The length of `bodies.body`").varied(),
		stringsColumn("warnings", &r.Warnings, "What is odd about the body, such as HTML served as robots.txt"),
		stringsColumn("sitemaps", &r.Sitemaps, "The values of its Sitemap lines"),
		stringColumn("host_directive", &r.HostDirective, nullable, "The value of its Host line"),
		stringsColumn("clean_params", &r.CleanParams, "The values of its Clean-param lines"),
	}
	columns = append(columns, placeColumns(&r.Place, "the record that gave the answer")...)
	columns = append(columns,
		stringColumn("content_type", &r.ContentType, nullable|repetitive, "Content-Type of the last hop"),
		stringColumn("fault", &r.Fault, nullable|repetitive, "Why there is no usable answer, whatever the dialect: `no_response`, `cut`, `interrupted`, `undecodable`, `not_robots`, `lost_record`, `altered`, `bad_status`, `unresolved` or `too_many_redirects`"),
		stringColumn("payload_digest", &r.PayloadDigest, nullable,
			"The payload digest in the archive, by which revisits find this body"),
	)
	return append(append(columns, requestColumns(&r.Request, nil)...),
		stringColumn("fetch_kind", &r.FetchKind, nullable|repetitive,
			"`supplied` for a file that does not expire, `snapshot` for a copy from a table or folder, "+
				"or `logged` for a line of a log. Null for records of an archive"),
		optionalIntColumn("cache_max_age", &r.CacheMaxAgeSeconds, "The answer's Cache-Control max-age, in seconds"),
		boolColumn("retries_dropped", &r.RetriesDropped,
			"Whether the archive keeps only the first capture of each URL, as Common Crawl's do"),
		boolColumn("any_scheme", &r.AnyScheme,
			"Whether the file was given for a bare host, and so judges both schemes"),
		stringColumn("client_ip", &r.ClientIP, nullable|repetitive, addressMeaning),
		stringColumn("address_check", &r.AddressCheck, nullable|repetitive, checkMeaning),
	)
}

func hopColumns(h *Hop) []column {
	return []column{
		stringColumn("url", &h.URL, required, "The URL asked for"),
		statusColumn("status", &h.Status, "HTTP status"),
		stringColumn("warc_filename", &h.File, nullable|repetitive, "The file that holds the hop's record"),
		optionalIntColumn("warc_record_offset", &h.Offset, "Where the record starts").varied(),
		timeColumn("fetch_time", &h.FetchTime, "When the hop was captured"),
	}
}

func bodyColumns(r *Body) []column {
	return []column{
		stringColumn("body_sha256", &r.SHA256, required, "SHA-256 of `body`, in hexadecimal"),
		binaryColumn("body", &r.Body, "The decoded robots.txt, up to 512,001 bytes: one more than any dialect reads"),
	}
}

func groupColumns(r *Group) []column {
	return []column{
		stringColumn("origin", &r.Origin, sorted, originMeaning),
		stringColumn("body_sha256", &r.BodySHA256, prefixed, bodyReference),
		stringColumn("agent", &r.Agent, repetitive, "An agent that the body names, in lower case"),
		stringColumn("policy", &r.Policy, repetitive, policyMeaning),
		countColumn("allow_rules", &r.AllowRules, "The agent's Allow rules"),
		countColumn("disallow_rules", &r.DisallowRules, "The agent's Disallow rules"),
		doubleColumn("crawl_delay", &r.CrawlDelay, "The agent's Crawl-delay, in seconds"),
		stringColumn("agent_as_written", &r.AgentAsWritten, nullable|repetitive,
			"The whole value of the User-agent line, such as `Offline Explorer` for the agent `offline`"),
	}
}

func ruleColumns(r *Rule) []column {
	return []column{
		stringColumn("origin", &r.Origin, sorted, originMeaning),
		stringColumn("body_sha256", &r.BodySHA256, prefixed, bodyReference),
		stringColumn("agent", &r.Agent, repetitive, "The agent for which the rule decided"),
		lineColumn("rule_line", &r.RuleLine, required, "The rule's line in the body, from 1"),
		stringColumn("rule", &r.Rule, repetitive, "The rule, such as `Disallow: /private`"),
		countColumn("captures", &r.Captures, "The captures that it decided"),
	}
}

func problemColumns(r *Problem) []column {
	return []column{
		stringColumn("warc_filename", &r.File, nullable|repetitive, "The input, by its full path as given"),
		optionalIntColumn("warc_record_offset", &r.Offset, "Where in it the fault lies").varied(),
		stringColumn("code", &r.Code, repetitive, "The kind of fault"),
		stringColumn("detail", &r.Detail, required, "What was found, and what was done about it"),
		boolColumn("lost", &r.Lost, "Whether records were or may have been lost"),
	}
}

func signalColumns(r *Signal) []column {
	return []column{
		stringColumn("url", &r.URL, required, "The capture that made the statement"),
		stringColumn("origin", &r.Origin, nullable|sorted, originMeaning),
		timeColumn("fetch_time", &r.FetchTime, "When it was captured"),
		stringColumn("source", &r.Source, repetitive, "`meta`, `x-robots-tag`, `tdmrep`, `content-usage`, `content-signal`, `usage-group` or `license`"),
		stringColumn("agent", &r.Agent, nullable|repetitive, "The agent addressed"),
		stringColumn("key", &r.Key, repetitive, "What is stated, such as `noai` or `train-ai`"),
		stringColumn("value", &r.Value, nullable|repetitive, "Its value, where it has one"),
	}
}
