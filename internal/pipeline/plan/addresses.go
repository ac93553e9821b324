package plan

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/addresses"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// readAddresses reads the lists of --addresses and --proxies into the plan, so that every task checks against the same.
func (l *lister) readAddresses(ctx context.Context) error {
	p := l.plan
	for _, word := range l.request.Options.Addresses {
		tokens, source, err := cutAddresses(word)
		if err != nil {
			return err
		}
		prefixes, err := l.readAddressList(ctx, source)
		if err != nil {
			return fmt.Errorf("--addresses: %w", err)
		}
		if p.Addresses == nil {
			p.Addresses = map[string][]netip.Prefix{}
		}
		for _, token := range tokens {
			key := strings.ToLower(token)
			p.Addresses[key] = append(p.Addresses[key], prefixes...)
		}
	}
	for _, source := range l.request.Options.Proxies {
		prefixes, err := l.readAddressList(ctx, source)
		if err != nil {
			return fmt.Errorf("--proxies: %w", err)
		}
		p.Proxies = append(p.Proxies, prefixes...)
	}
	return nil
}

// cutAddresses takes a value of --addresses apart.
func cutAddresses(word string) (tokens []string, source string, err error) {
	name, source, _ := strings.Cut(word, "=")
	if source == "" || store.IsRemote(name) {
		return nil, "", usage.Errorf("--addresses %q is not NAME=SOURCE; write it like GPTBot=gptbot.json",
			store.Redact(word))
	}
	tokens, err = expandCrawlers("--addresses", []string{name})
	return tokens, source, err
}

// expandCrawlers returns the product tokens that the names and sets of a flag stand for.
func expandCrawlers(flag string, names []string) ([]string, error) {
	tokens, _, err := crawlers.Expand(names)
	if err != nil {
		return nil, usage.Errorf("%s: %w", flag, err)
	}
	for _, token := range tokens {
		if crawlers.ProductToken(token) != token {
			return nil, usage.Errorf("%s %q is not a product token; write it like GPTBot", flag, token)
		}
	}
	return tokens, nil
}

func (l *lister) readAddressList(ctx context.Context, source string) ([]netip.Prefix, error) {
	entry, err := l.Client.Stat(ctx, source)
	if err != nil {
		return nil, err
	}
	object, err := l.Client.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer object.Close() //nolint:errcheck // only read
	prefixes, err := addresses.ReadList(object)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", store.Redact(source), err)
	}
	return prefixes, nil
}

// redactAddresses removes the credentials from the values of --addresses and --proxies.
func redactAddresses(o *report.Options) {
	o.Addresses, o.Proxies = slices.Clone(o.Addresses), slices.Clone(o.Proxies)
	for i, word := range o.Addresses {
		name, source, _ := strings.Cut(word, "=")
		o.Addresses[i] = name + "=" + store.Redact(source)
	}
	for i, source := range o.Proxies {
		o.Proxies[i] = store.Redact(source)
	}
}
