package schema

import (
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/ratstack/ratstack/internal/nearest"
	"github.com/ratstack/ratstack/internal/rawjson"
)

// A format is a value of the format tag that is checked. Any other only describes, as in JSON Schema.
// So does regex, since a short expression can take seconds to parse.
type format struct {
	name   string
	sample string
	holds  func(string) bool
}

var formats = sync.OnceValue(func() []format {
	const clock = `([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?([Zz]|[-+]([01][0-9]|2[0-3]):[0-5][0-9])`
	const hex4, label = `[0-9a-fA-F]{4}`, `[0-9A-Za-z]([-0-9A-Za-z]{0,61}[0-9A-Za-z])?`
	isDate, isClock, isLabels := parses(time.DateOnly), matches(clock), matches(label+`(\.`+label+`)*\.?`)
	isASCIIURI := matches(`([-0-9A-Za-z._~:/?#\[\]@!$&'()*+,;=]|%[0-9a-fA-F]{2})*`)
	isHostname := func(s string) bool { return len(strings.TrimSuffix(s, ".")) <= 253 && isLabels(s) }
	return []format{
		{"date-time", "2006-01-02T15:04:05Z", func(s string) bool {
			date, clock, _ := strings.Cut(strings.ToUpper(s), "T")
			return isDate(date) && isClock(clock)
		}},
		{"date-time-http", "Mon, 02 Jan 2006 15:04:05 GMT", parses(time.RFC1123)},
		{"date", "2006-01-02", isDate},
		{"time", "15:04:05Z", isClock},
		{"duration", "PT1M30S", matches(`P([0-9]+W|([0-9]+[YMD])+(T([0-9]+[HMS])+)?|T([0-9]+[HMS])+)`)},
		{"email", "name@example.com", func(s string) bool { return isEmail(s) && isHostname(s[strings.LastIndex(s, "@")+1:]) }},
		{"idn-email", "name@example.com", isEmail},
		{"hostname", "example.com", isHostname},
		{"ip", "192.0.2.1", isAddress(netip.Addr.IsValid)},
		{"ipv4", "192.0.2.1", isAddress(netip.Addr.Is4)},
		{"ipv6", "2001:db8::1", isAddress(netip.Addr.Is6)},
		{"uri", "https://example.com/", func(s string) bool { return isASCIIURI(s) && isURL(s, true) }},
		{"uri-reference", "/page", func(s string) bool { return isASCIIURI(s) && isURL(s, false) }},
		{"iri", "https://example.com/", func(s string) bool { return isURL(s, true) }},
		{"iri-reference", "/page", func(s string) bool { return isURL(s, false) }},
		{"uuid", "123e4567-e89b-12d3-a456-426614174000", matches(hex4 + `(` + hex4 + `-){4}(` + hex4 + `){3}`)},
		{"json-pointer", "/items/0", matches(`(/([^~/]|~[01])*)*`)},
	}
})

func (s *Schema) addFormat(keyword, name string) error {
	if t := s.goType; t == reflect.TypeFor[time.Time]() && name != "date-time" || t == reflect.TypeFor[time.Duration]() {
		return fmt.Errorf("a %s has one form, and no value would fit both; remove the tag, or use a string", t)
	}
	var names []string
	for _, f := range formats() {
		if f.name == name {
			message := fmt.Sprintf("must be in %s format, such as %q", name, f.sample)
			s.constrain(keyword, rawjson.String(name), message, func(m *measure) bool { return f.holds(string(m.text)) })
			return s.needs(String)
		}
		names = append(names, f.name)
	}
	if meant := nearest.Names(name, names, 1)[0]; nearest.Alike(name, meant) {
		return fmt.Errorf("%q would check nothing; did you mean %q?", name, meant)
	}
	s.publish(keyword, rawjson.String(name))
	return nil
}

// matches compiles its pattern on first use, since most apps use few formats.
func matches(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) })
	return func(s string) bool { return compiled().MatchString(s) }
}

func parses(layout string) func(string) bool {
	return func(s string) bool { _, err := time.Parse(layout, s); return err == nil }
}

// isEmail wants the bare address, without the display name or brackets that a header allows.
func isEmail(s string) bool {
	const longest = 254 // RFC 5321's bound on a path, less its brackets.
	if len(s) > longest {
		return false
	}
	address, err := mail.ParseAddress(s)
	return err == nil && (address.Address == s || address.String() == "<"+s+">")
}

func isAddress(family func(netip.Addr) bool) func(string) bool {
	return func(s string) bool {
		address, err := netip.ParseAddr(s)
		return err == nil && address.Zone() == "" && family(address)
	}
}

func isURL(s string, absolute bool) bool {
	u, err := url.Parse(s)
	return err == nil && !strings.ContainsAny(s, ` \`) && (u.IsAbs() || !absolute)
}
