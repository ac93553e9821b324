package main

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

const customLogFormat = `$msec|$request_time|$remote_addr|$http_x_forwarded_for|$request_method|$request_uri|$uri|` +
	`$status|$http_user_agent`

// nginxConfig writes each request to four logs. The format main is that of the nginx.conf which nginx ships.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	log_format main '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" '
		'"$http_user_agent" "$http_x_forwarded_for"';
	log_format json '{"time":"$time_iso8601","remote_addr":"$remote_addr","request_uri":"$request_uri",'
		'"method":"$request_method","status":$status,"user_agent":"$http_user_agent","xff":"$http_x_forwarded_for"}';
	log_format custom '` + customLogFormat + `';
	access_log default.log; access_log main.log main; access_log json.log json; access_log custom.log custom;
	server {
		listen ADDRESS;
		rewrite ^/old$ /x/new;
		return 200;
	}
}`

// startNginx returns the address of an nginx that keeps its files in dir.
func startNginx(t *testing.T, dir string) string {
	program := sharedtest.Program(t, "nginx")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	stopOn(t, err)
	address, config := free.Addr().String(), filepath.Join(dir, "nginx.conf")
	stopOn(t, free.Close())
	stopOn(t, os.WriteFile(config, []byte(strings.Replace(nginxConfig, "ADDRESS", address, 1)), 0o600))
	server := exec.CommandContext(t.Context(), program, "-p", dir, "-c", config)
	server.Stderr = t.Output()
	stopOn(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // It has been killed.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			stopOn(t, connection.Close())
			return address
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

type nginxRequest struct{ method, path, userAgent, forwardedFor string }

func (r nginxRequest) send(address string) error {
	request, err := http.NewRequest(r.method, "http://"+address, nil)
	if err != nil {
		return err
	}
	request.URL.Opaque = r.path // It is sent as it is, so that nginx has bytes to escape.
	request.Header = http.Header{"User-Agent": {r.userAgent}, "X-Forwarded-For": {r.forwardedFor}}
	request.Close = true
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	return errors.Join(err, response.Body.Close())
}

func TestTheLogsOfARunningNginx(t *testing.T) {
	t.Parallel()
	const (
		site    = "https://site.example"
		gptBot  = "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)"
		hasty   = `HastyCrawler/1.0 ("café")`
		firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	)
	dir := t.TempDir()
	address := startNginx(t, dir)
	want := map[string]caseValues{}
	for request, values := range map[nginxRequest]caseValues{
		{"GET", "/x/real", gptBot, "198.51.100.9"}:                {"finding": "breach", "client_ip": "198.51.100.9"},
		{"GET", "/x/forged", gptBot, "198.51.100.9, 203.0.113.4"}: {"finding": "outside_range"},
		{"GET", "/café?q=1", hasty, "192.0.2.7"}:                  {"finding": "breach", "user_agent": hasty},
		{"GET", "/x/tool", "curl/8.5.0", "192.0.2.8"}:             {"finding": "unidentified"},
		{"GET", "/x/person", firefox, "192.0.2.9"}:                {"reason": "not_a_crawler"},
		{"POST", "/x/hook", hasty, "192.0.2.7"}:                   {"reason": "not_a_crawler"},
		{"GET", "/old", hasty, "192.0.2.7"}:                       {"verdict": "allowed", "reason": "no_rule"},
	} {
		stopOn(t, request.send(address))
		want[site+request.path] = values
	}
	// nginx logs a request after it answers, and before it takes the next.
	more := nginxRequest{"GET", "/open", hasty, "192.0.2.7"}
	stopOn(t, more.send(address))
	ctx, stop := context.WithCancel(t.Context())
	var visitor sync.WaitGroup
	defer visitor.Wait()
	defer stop()
	visitor.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if err := more.send(address); err != nil {
				t.Error(err)
				return
			}
		}
	})

	stopOn(t, errors.Join(
		os.WriteFile(filepath.Join(dir, "robots.txt"), []byte("User-agent: *\nDisallow: /x\nDisallow: /café\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "gptbot.txt"), []byte("198.51.100.0/25\n"), 0o600)))
	// The default format has only the address of the proxy, which here is loopback.
	unchecked := maps.Clone(want)
	unchecked[site+"/x/real"] = caseValues{"finding": "unverified"}
	unchecked[site+"/x/forged"] = caseValues{"finding": "unverified"}
	for input, urls := range map[string]map[string]caseValues{
		"default.log": unchecked, "main.log": want, "json.log": want, "custom.log --log-format " + customLogFormat: want,
	} {
		args := strings.Fields("run --overwrite -o " + caseOutput + " --addresses GPTBot=gptbot.txt --origin " + site +
			" --robots " + site + "@2020-01-01=robots.txt " + input)
		got := runInFolder(t, dir, args)
		if faults := (expectation{Exit: []int{0}, URLs: urls}).faults(t, got); len(faults) > 0 {
			t.Errorf("%s:\n%s\nIt printed:\n%s", input, strings.Join(faults, "\n"), got.output)
		}
	}
}
