package logformat

// A Field is something that a line says of a request.
type Field int

// The fields.
const (
	Time  Field = iota
	Clock       // the time of day, where Time has only the date
	Scheme
	Host
	Port
	Path // a path, a whole URL or a request line
	Query
	Method
	Status
	UserAgent
	Referrer
	ClientIP
	ForwardedFor
	Seconds // how long the request had taken at Time
	Millis  // the same in milliseconds
	Redirect
	ContentType
	RequestID // is the same on several lines that are about one request
	Level     // is set on a line that is a program's message
	FieldCount
	ignored = FieldCount
)

// Fields gives each field's name, its variables in nginx, and its names in a W3C log. Earlier ones are preferred.
var Fields = [FieldCount]struct {
	Name       string
	nginx, w3c []string
}{
	// A local time of day is in no known zone, so only its date is read.
	Time:   {"time", []string{"msec", "time_iso8601", "time_local"}, []string{"date", "date-local"}},
	Clock:  {"time_of_day", nil, []string{"time"}},
	Scheme: {"scheme", []string{"http_x_forwarded_proto", "scheme"}, []string{"cs-protocol", "cs-uri-scheme"}},
	Host: {"host", []string{"http_host", "host", "server_name"},
		[]string{"x-host-header", "cs-host", "cs(host)"}},
	Port: {"port", []string{"server_port"}, []string{"s-port"}},
	Path: {"path", []string{"request_uri", "request", "uri", "document_uri"},
		[]string{"cs-uri-stem", "cs-uri"}},
	Query:     {"query", []string{"args", "query_string"}, []string{"cs-uri-query"}},
	Method:    {"method", []string{"request_method"}, []string{"cs-method"}},
	Status:    {"status", []string{"status"}, []string{"sc-status"}},
	UserAgent: {"user_agent", []string{"http_user_agent"}, []string{"cs(user-agent)"}},
	Referrer:  {"referrer", []string{"http_referer", "http_referrer"}, []string{"cs(referer)", "cs(referrer)"}},
	ClientIP:  {"client_ip", []string{"remote_addr", clientAndPort, "realip_remote_addr"}, []string{"c-ip"}},
	ForwardedFor: {"forwarded_for",
		[]string{"http_x_forwarded_for", "proxy_add_x_forwarded_for", "http_cf_connecting_ip", "http_x_real_ip"},
		[]string{"x-forwarded-for", "cs(x-forwarded-for)"}},
	Seconds:     {"duration", []string{"request_time"}, []string{"time-taken"}},
	Millis:      {Name: "duration_ms"},
	Redirect:    {"redirect", []string{"sent_http_location"}, nil},
	ContentType: {"content_type", []string{"sent_http_content_type"}, []string{"sc-content-type"}},
	RequestID:   {Name: "request_id"},
	Level:       {Name: "level"},
}

// These variables are our own.
const (
	clientAndPort  = "remote_addr_and_port" // The address may be IPv6 without brackets.
	userBeforeTime = "user_before_time"
)
