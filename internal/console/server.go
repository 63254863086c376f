// Package console serves a read-only view of what an agent has done to itself.
//
// Every view is a function from a request to plain data. That data is masked in one place,
// and then becomes either a page or the JSON under /api/.
package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"html/template"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"curator/internal/hermes/stores"
	"curator/internal/hint"
	"curator/internal/library"
)

// Options say what the console shows.
type Options struct {
	library.Location
	// Command spells a curator command for this library, for pages to offer.
	Command func(args ...string) string
	Getenv  func(string) string
	Now     func() time.Time
}

// Server is a console that listens on a loopback address.
type Server struct {
	Options
	listener  net.Listener
	token     string
	templates map[string]*template.Template

	loading  sync.WaitGroup
	lib      cache[*libraryState]
	drift    cache[*driftStatuses]
	texts    cache[*skillTexts]
	activity cache[*activity]
	board    cache[*board]
	schedule cache[*schedule]
	plugins  cache[[]stores.Plugin]
}

// DefaultAddr is tried first if no address is given. A steady port lets the browser remember the theme.
const DefaultAddr = "127.0.0.1:8765"

// Listen binds addr, which is host:port, a port, or "". It refuses any host but loopback.
func Listen(ctx context.Context, addr string, opts Options) (*Server, error) {
	local, err := loopbackAddr(cmp.Or(addr, DefaultAddr))
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", local)
	if err != nil && addr == "" {
		return Listen(ctx, "0", opts)
	} else if err != nil {
		return nil, hint.Run("to take any free port, run:", "serve", "--addr", "127.0.0.1:0").Wrap(err)
	}
	s := &Server{Options: opts, listener: listener, token: rand.Text()}
	s.templates = parseTemplates(s.templateFuncs())
	s.lib.setUp(ctx, &s.loading, s.libraryStamp, s.loadLibrary)
	s.activity.setUp(ctx, &s.loading, s.stampOf("state.db"), s.loadActivity)
	s.board.setUp(ctx, &s.loading, s.boardStamp, s.loadBoard)
	s.schedule.setUp(ctx, &s.loading, s.stampOf("cron/jobs.json", "cron/executions.db", "cron/output"), s.loadSchedule)
	s.plugins.setUp(ctx, &s.loading, s.stampOf("plugins", "config.yaml", ".env"), s.loadPlugins)
	s.drift.setUp(ctx, &s.loading, s.driftStamp, s.loadDrift)
	s.texts.setUp(ctx, &s.loading, s.libraryStamp, s.loadTexts)
	// Their stamps miss a file that is edited in place.
	s.lib.expires, s.plugins.expires, s.drift.expires, s.texts.expires = true, true, true, true
	s.drift.optional = true
	return s, nil
}

// stampOf watches files of the home.
func (s *Server) stampOf(names ...string) func() string {
	paths := convert(names, func(name string) string { return filepath.Join(s.Home, name) })
	return func() string { return stores.Stamp(paths...) }
}

// URL opens the console. It holds the token.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/?token=" + s.token }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	// A request can start a load, so requests must end before the loads are waited for.
	var answering sync.RWMutex
	guarded := s.guard(s.routes())
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answering.TryRLock() {
			defer answering.RUnlock()
			guarded.ServeHTTP(w, r)
		}
	})
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	s.loading.Go(func() {
		_, _ = s.lib.get()
		_, _ = s.drift.get()
	})
	s.loading.Go(func() { _, _ = s.activity.get() })
	err := server.Serve(s.listener)
	answering.Lock()
	s.loading.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, route := range []struct {
		pattern, template string
		view              view
	}{
		{"/{$}", "overview", overviewView},
		{"/overview", "overview", overviewView},
		{"/skills", "skills", skillsView},
		{"/skills/{path...}", "skill", skillView},
		{"/changes", "changes", changesView},
		{"/changes/{id}", "change", changeView},
		{"/runs/{id}", "run", runView},
		{"/sessions", "sessions", sessionsView},
		{"/sessions/{id}", "session", sessionView},
		{"/timeline", "timeline", timelineView},
		{"/soul", "soul", soulView},
		{"/memory", "memory", memoryView},
		{"/tasks", "tasks", tasksView},
		{"/tasks/{board}/{id}", "task", taskView},
		{"/cron", "cron", cronView},
		{"/cron/{id}", "job", jobView},
		{"/plugins", "plugins", pluginsView},
		{"/", "missing", func(*request) (any, error) { return nil, notFound("There is no such page.") }},
	} {
		mux.Handle(route.pattern, s.page(route.template, route.view))
		mux.Handle("/api"+route.pattern, s.api(route.view))
	}
	assets, _ := embedded.ReadDir("assets")
	for _, asset := range assets {
		mux.Handle("/assets/"+asset.Name(), http.FileServerFS(embedded))
	}
	return mux
}
