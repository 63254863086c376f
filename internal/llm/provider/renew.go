package provider

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"curator/internal/hint"
	"curator/internal/interrupt"
)

// renewal has Hermes renew a token, which lasts an hour at most. Curator must not do that itself:
// a refresh token works once, so Hermes would be signed out.
type renewal struct {
	src               resolver
	program, provider string

	mu     sync.Mutex
	latest atomic.Pointer[login]
}

// offerRenewal marks the logins that "hermes auth status" renews, if Hermes is installed.
func (src resolver) offerRenewal(provider string, list []login) {
	if !slices.Contains([]string{"nous", "xai-oauth", "qwen-oauth"}, provider) {
		return
	}
	// A scheduled run has a short PATH, so also look where Hermes's installer puts it.
	dirs := append(filepath.SplitList(src.Variable("PATH")), filepath.Join(src.userHome(), ".local", "bin"))
	for _, dir := range dirs {
		program, err := exec.LookPath(filepath.Join(dir, "hermes"))
		if err != nil || !filepath.IsAbs(program) {
			continue
		}
		for i, found := range list {
			list[i].key.renewal = &renewal{src: src, program: program, provider: provider}
			list[i].key.renewal.latest.Store(&found)
		}
		return
	}
}

// Renew replaces a token that is about to expire. It does nothing for any other key.
func (k Key) Renew(ctx context.Context) error {
	r := k.renewal
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.latest.Load().hasExpired() || r.reread() {
		return nil
	}
	// Stopped half way, Hermes could lose the new refresh token.
	defer interrupt.Hold()()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, r.program, "auth", "status", r.provider)
	cmd.Env = append(os.Environ(), "HERMES_HOME="+r.src.Home)
	_ = cmd.Run() // It exits with 0 when signed out too, so only the file tells.
	if r.reread() {
		return nil
	}
	return hint.Errorf("see why with: hermes auth status "+r.provider,
		"the login in %v has expired, and Hermes did not renew it", k)
}

// reread takes a fresh token for the same host, if one has been saved.
func (r *renewal) reread() bool {
	p, _ := providerNamed(r.provider)
	host := cmp.Or(r.latest.Load().url, p.url)
	for _, found := range r.src.readLogins().byProvider[r.provider] {
		if !found.hasExpired() && !found.isDead && sameHost(cmp.Or(found.url, p.url), host) {
			r.latest.Store(&found)
			return true
		}
	}
	return false
}
