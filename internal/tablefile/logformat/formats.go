package logformat

// A Format is a way of writing a log.
type Format struct {
	Name        string
	ByCrawler   bool // the log is a crawler's own, and has whole URLs of any scheme
	GuessesHost bool // only its place shows that a field is the host

	// A line is made of parts, with spaces between them, and each part has one of several forms. The first form that
	// fits is taken, so one file may mix them. An empty form makes its part optional. Whatever follows the last part
	// is ignored.
	parts [][]string
}

// formats lists the logs that are recognised by their lines.
var formats = []*Format{
	{Name: "combined", GuessesHost: true, parts: [][]string{
		{
			`${remote_addr:client} - ${_:user} [`,
			`${host:word} ${remote_addr:client} - ${_:user} [`,
			`${remote_addr:client} ${_:word} ${_:word} [`,
		},
		{`$time_local] "$request" $status ${_:number}`},
		{`${_:number}`, ``}, // such as a duration
		{`${_:number}`, ``},
		{`"$http_referer" "$http_user_agent"`, ``},
	}},
	{Name: "w3c"},
	{Name: "heritrix", ByCrawler: true, parts: [][]string{
		{`$time_iso8601 $status ${_:number} $request_uri $_ $http_referer $sent_http_content_type #${_:number}`},
		// A line is logged once the download has been processed, which can be long after the request began.
		{`${time_iso8601:time}+${_:number}`, ``},
	}},
}

// A Field is something that a line says of a request.
type Field int

// The fields. Path may be a path, a whole URL or a request line.
const (
	Time Field = iota
	Clock
	Scheme
	Host
	Port
	Path
	Query
	Method
	Status
	UserAgent
	Referrer
	ClientIP
	ContentType
	FieldCount
	ignored = FieldCount
)

// Fields gives each field's name, and what nginx and W3C logs call it. Earlier names are preferred.
var Fields = [FieldCount]struct {
	Name       string
	nginx, w3c []string
}{
	Time:        {"time", []string{"time_iso8601", "time_local"}, []string{"date"}},
	Clock:       {"time_of_day", nil, []string{"time"}},
	Scheme:      {"scheme", nil, []string{"cs-protocol", "cs-uri-scheme"}},
	Host:        {"host", []string{"host"}, []string{"x-host-header", "cs-host", "cs(host)"}},
	Port:        {"port", nil, []string{"s-port"}},
	Path:        {"path", []string{"request_uri", "request"}, []string{"cs-uri-stem", "cs-uri"}},
	Query:       {"query", nil, []string{"cs-uri-query"}},
	Method:      {"method", nil, []string{"cs-method"}},
	Status:      {"status", []string{"status"}, []string{"sc-status"}},
	UserAgent:   {"user_agent", []string{"http_user_agent"}, []string{"cs(user-agent)"}},
	Referrer:    {"referrer", []string{"http_referer"}, []string{"cs(referer)", "cs(referrer)"}},
	ClientIP:    {"client_ip", []string{"remote_addr"}, []string{"c-ip"}},
	ContentType: {"content_type", []string{"sent_http_content_type"}, []string{"sc-content-type"}},
}
