package hub

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"curator/internal/install/hub/hubtest"
)

func TestIsPrivate(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[bool]string{
		true:  "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 ::1 :: fe80::1%eth0 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::",
		false: "203.0.113.7 172.32.0.1 2001:db8::1 64:ff9b::cb00:7107",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPrivate(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

// Names resolve from a table, and every dial goes to the test's own server, so the addresses are only labels.
func TestAPublicServerCannotLeadToAPrivateOne(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Put("/SKILL.md", "x")
	s.Mux.HandleFunc("/to/{host}/SKILL.md", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+r.PathValue("host")+"/SKILL.md", http.StatusFound)
	})
	s.Put("/api/skills/x", `{"skillMdUrl":"http://private.test/SKILL.md"}`)
	for typed, allowed := range map[string]bool{
		"http://public.test/to/public.test/SKILL.md":       true,
		"http://private.test/to/private.test/SKILL.md":     true,
		"http://public.test/to/private.test/SKILL.md":      false,
		"http://public.test/to/mixed.test/SKILL.md":        false,
		"http://rebinding.test/to/rebinding.test/SKILL.md": false,
		"browse-sh/x": false,
	} {
		const public, private = "203.0.113.7", "10.0.0.1"
		hosts := map[string][]string{"public.test": {public}, "private.test": {private}, "mixed.test": {public, private}, "rebinding.test": {public}}
		dialled := make(chan string, 10)
		c := NewClient("", func(string) string { return "http://public.test" })
		c.lookup = func(_ context.Context, _, host string) (addresses []netip.Addr, _ error) {
			for _, address := range hosts[host] {
				addresses = append(addresses, netip.MustParseAddr(address))
			}
			hosts["rebinding.test"] = []string{private}
			if addresses == nil {
				return nil, errors.New("no such host")
			}
			return addresses, nil
		}
		c.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			dialled <- address
			return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(s.URL, "http://"))
		}
		_, err := fetch(t, c, typed)
		var asked []string
		for len(dialled) > 0 {
			asked = append(asked, <-dialled)
		}
		if allowed != (err == nil) || !allowed && (!strings.Contains(err.Error(), "private address") || slices.Contains(asked, private+":80")) {
			t.Errorf("%s: dialled %v, got %v", typed, asked, err)
		}
	}
}
