package console

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// ErrAddr reports an address that the console will not listen on.
var ErrAddr = errors.New("wrong address")

func loopbackAddr(addr string) (string, error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", fmt.Errorf("%w: %q is not a port, or a host and a port", ErrAddr, strings.TrimPrefix(addr, ":"))
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return "", fmt.Errorf("%w: %s is not loopback; to reach the console from another machine, "+
			"forward its port with ssh -L", ErrAddr, host)
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// guard admits only reads that name a loopback host and carry the token.
// The port in Host is not checked, so that the console works through a forwarded one.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Cache-Control", "no-store")
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = r.Host
		}
		switch {
		case !isLoopback(host):
			http.Error(w, "The console answers only to localhost.", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "The console only reads.", http.StatusMethodNotAllowed)
		case !s.admit(w, r):
			http.Error(w, "Open the whole address that curator serve printed. Its token is new each time.",
				http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admit trades a token in the URL for a cookie, so that links need not carry it.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) bool {
	matches := func(token string) bool { return subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 1 }
	// Cookies ignore ports, and two consoles can be open at once.
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	name := "curator-" + port
	if matches(r.URL.Query().Get("token")) {
		http.SetCookie(w, &http.Cookie{
			Name: name, Value: s.token, Path: "/", HttpOnly: true,
			SameSite: http.SameSiteStrictMode,
		})
		return true
	}
	if cookie, err := r.Cookie(name); err == nil && matches(cookie.Value) {
		return true
	}
	return matches(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}
