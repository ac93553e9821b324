package logformat

import (
	"regexp"
	"slices"
)

// A Format is a way of writing a log.
type Format struct {
	Name      string
	ByCrawler bool // the log is a crawler's own, and has whole URLs of any scheme
	IsLoose   bool // servers add fields to it, so that one may stand in the place of the host or the User-Agent

	// Keys is set for a log that is a table, such as JSON Lines. It gives the columns that may hold each field, best
	// first. Fields that it leaves out are found by their usual names.
	Keys map[Field][]string

	// A line of text is made of parts, with spaces between them, and each part has one of several forms. The first
	// form that fits is taken, so one file may mix them. An empty form makes its part optional. Whatever follows the
	// last part is ignored.
	parts [][]pattern
}

// These are the quoted fields of a combined log, and of one that leaves out the referrer.
const (
	headers   = `"${http_referer:no_product}" "$http_user_agent"`
	onlyAgent = `"${http_user_agent:product}"`
)

// formats lists the logs that are recognised without a flag.
var formats = []*Format{
	{Name: "combined", IsLoose: true, parts: [][]pattern{
		forms(`${remote_addr:client} - ${user_before_time:user} [`,
			`${host:word} ${remote_addr:client} - ${user_before_time:user} [`,
			`${remote_addr:ip} ${host:domain} ${_:word} [`, // OVH
			`${host:domain} ${remote_addr:ip} ${_:word} [`,
			`${remote_addr:client} ${_:word} ${_:word} [`),
		forms(`$time_local] "$request" $status ${_:number}`),
		forms(headers, `${_:number} `+headers, `${_:number} ${_:number} `+headers, // such as a duration
			onlyAgent, `${_:number} `+onlyAgent, ``),
		forms(`"${http_x_forwarded_for:addresses}"`, ``),
	}},
	{Name: w3cName},
	{Name: "heritrix", ByCrawler: true, parts: [][]pattern{
		forms(`$time_iso8601 $status ${_:number} $request_uri $_ $http_referer $sent_http_content_type #${_:number}`),
		// A line is logged once the download has been processed, which can be long after the request began.
		forms(`${time_iso8601:time}+$_`, ``),
	}},
	{Name: "aws-elb", parts: [][]pattern{
		forms(`${_:letters}`, ``), // A Classic Load Balancer has no type of request.
		forms(`$time_iso8601 $_ $remote_addr_and_port $_ ${_:number} ${_:number} ${_:number} $status ${_:number} ` +
			`${_:number} ${_:number} "$request"`),
		forms(`"$http_user_agent"`, ``),
		// The later time is when the request was received.
		forms(`$_ $_ $_ "$_" "$_" "$_" ${_:number} ${time_iso8601:time}`, ``),
	}},
	{Name: "nginx-proxy-manager", parts: [][]pattern{
		forms(`[$time_local]`),
		// The longer form comes first, since it starts with "- - " for a request that nginx answered itself.
		forms(`${_:word} $upstream_status $status - `, `$status - `),
		forms(`$request_method $scheme $host "$request_uri" [Client $remote_addr] [Length $_] [Gzip $_]`),
		forms(`[Sent-to $_]`, ``),
		forms(`"$http_user_agent" "$http_referer"`),
	}},
	{Name: "caddy", Keys: map[Field][]string{
		Path: {"request.uri"}, Method: {"request.method"}, Seconds: {"duration"},
	}},
	{Name: "cloudflare", Keys: map[Field][]string{
		Path: {"ClientRequestURI", "ClientRequestPath"}, Method: {"ClientRequestMethod"},
	}},
	{Name: "traefik", Keys: map[Field][]string{
		Time: {"StartUTC", "StartLocal", "time"}, Host: {"RequestAddr", "RequestHost"}, Path: {"RequestPath"},
		Method: {"RequestMethod"}, Status: {"DownstreamStatus", "OriginStatus"},
		// ClientHost is X-Forwarded-For, if the request had one.
		ClientIP: {"ClientAddr", "ClientHost"}, ForwardedFor: {"ClientHost"},
	}},
	{Name: "google-cloud", Keys: map[Field][]string{
		Time: {"timestamp"}, Host: nil, Query: nil, Path: {"httpRequest.requestUrl"},
		Method: {"httpRequest.requestMethod"}, Status: {"httpRequest.status"}, ClientIP: {"httpRequest.remoteIp"},
		UserAgent: {"httpRequest.userAgent"}, Referrer: {"httpRequest.referer"},
	}},
	{Name: "azure-gateway", Keys: map[Field][]string{
		// host and requestUri are as the gateway rewrote them.
		Host: {"properties.originalHost"}, Path: {"properties.originalRequestUriWithArgs"}, Query: nil,
		Method: {"properties.httpMethod"},
	}},
	{Name: "azure-front-door", Keys: map[Field][]string{
		Time: {"time"}, Host: nil, Path: {"properties.requestUri"}, Method: {"properties.httpMethod"},
		Status: {"properties.httpStatusCode"}, Seconds: {"properties.timeTaken"},
		// clientIp is taken from X-Forwarded-For, if the request had one.
		ClientIP: {"properties.socketIp", "properties.clientIp"}, ForwardedFor: {"properties.clientIp"},
	}},
	{Name: "vercel", Keys: map[Field][]string{
		Time: {"proxy.timestamp", "timestamp"}, Scheme: {"proxy.scheme"}, Host: {"proxy.host"}, Path: {"proxy.path"},
		Method: {"proxy.method"}, Status: {"proxy.statusCode", "statusCode"}, ClientIP: {"proxy.clientIp"},
		UserAgent: {"proxy.userAgent"}, Referrer: {"proxy.referer"}, RequestID: {"requestId"}, Level: {"source"},
	}},
	{Name: "aws-waf", Keys: map[Field][]string{
		Path: {"httpRequest.uri"}, Method: {"httpRequest.httpMethod"}, Host: {"httpRequest.headers"},
		UserAgent: {"httpRequest.headers"}, Referrer: {"httpRequest.headers"}, ForwardedFor: {"httpRequest.headers"},
	}},
	{Name: "ecs", Keys: map[Field][]string{
		Time: {"@timestamp"}, Scheme: {"url.scheme"}, Host: {"url.domain", "destination.domain"}, Port: {"url.port"},
		Path: {"url.full", "url.original", "url.path"}, Query: {"url.query"}, Method: {"http.request.method"},
		Status: {"http.response.status_code"}, UserAgent: {"user_agent.original"}, Referrer: {"http.request.referrer"},
		// Filebeat picks source.ip from that list, whose start can be forged.
		ClientIP: {"nginx.access.remote_ip_list", "client.ip", "source.ip", "source.address"},
	}},
}

// Names lists the formats.
func Names() (names []string) {
	for _, f := range formats {
		names = append(names, f.Name)
	}
	return names
}

// OfColumns returns the format of the log whose path and method are among these columns, or nil.
func OfColumns(has func(key string) bool) *Format {
	for _, f := range formats {
		if slices.ContainsFunc(f.Keys[Path], has) && slices.ContainsFunc(f.Keys[Method], has) {
			return f
		}
	}
	return nil
}

// An Exclusion tells, by the value of one column, the rows of a log that no client asked for.
type Exclusion struct {
	Key    string
	Values *regexp.Regexp
}

// Exclusions lists them. The first whose column a log has is applied.
var Exclusions = []Exclusion{
	// Cloudflare logs the requests of a site's workers, and of its own services.
	{"ClientRequestSource", regexp.MustCompile(
		`^(edgeWorker|purge|alwaysOnline|healthcheck|imageResizing|sslDetector|earlyHintsCache)`)},
	{"WorkerSubrequest", regexp.MustCompile(`^(?i:true)$`)},
	// Azure Front Door logs a request again as it passes from an edge to a cache behind it.
	{"properties.isReceivedFromClient", regexp.MustCompile(`^(?i:false)$`)},
	// Vercel logs the refreshing of its cache with this status.
	{"proxy.statusCode", regexp.MustCompile(`^-1$`)},
	// Caddy repeats a request in the messages about it.
	{"logger", regexp.MustCompile(`^http\.(log\.error|handlers\.)`)},
}

// messages match the lines that servers and their tools write about themselves, or to repeat a request as an error.
var messages = []*regexp.Regexp{
	regexp.MustCompile(`^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d \[[a-z]+\] \d+#\d+: `),                 // nginx
	regexp.MustCompile(`^(\[\w{3} \w{3} +\d+ [\d:.]+ \d{4}\] \[[\w:]+\]|AH\d{5}:) `),           // Apache
	regexp.MustCompile(`^(/docker-entrypoint\.sh|\d\d-[-\w]+\.(env)?sh): `),                    // nginx's image
	regexp.MustCompile(`^([-+\w:. ]+ newsyslog\[\d+\]: )?logfile (turned over|first created)`), // BSD
}

// IsMessage reports whether a line is known to record no request of its own.
func IsMessage(line string) bool {
	return slices.ContainsFunc(messages, func(m *regexp.Regexp) bool { return m.MatchString(line) }) && isWhole(line)
}
