package console

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"curator/internal/testenv"
)

func startBrowser(t *testing.T) *rod.Browser {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		t.Skip("needs chromium on PATH")
	}
	// Chromium refuses to start as root with its sandbox on.
	l := launcher.New().Bin(names[found]).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").Set("disable-background-networking").
		Set("disable-component-update").Set("disable-sync").Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	address, err := l.Launch()
	must(t, err)
	t.Cleanup(func() { l.Kill(); l.Cleanup() })
	browser := rod.New().ControlURL(address).NoDefaultDevice()
	must(t, browser.Connect())
	return browser
}

// tab is a browser tab on a console. Anything in its error console fails the test.
type tab struct {
	*rod.Page
	site site
}

func openTab(browser *rod.Browser, s site) tab {
	page := browser.MustPage().Timeout(4*time.Minute).WithPanic(func(cause any) { s.t.Fatal(cause) }).MustSetViewport(1280, 800, 1, false)
	var mu sync.Mutex
	var complaints []string
	complain := func(what ...any) {
		mu.Lock()
		defer mu.Unlock()
		complaints = append(complaints, fmt.Sprint(what...))
	}
	go page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) { complain(e.ExceptionDetails.Exception.Description) },
		func(e *proto.RuntimeConsoleAPICalled) { complain("console.", e.Type) },
		func(e *proto.LogEntryAdded) { complain(e.Entry.Text, " at ", e.Entry.URL) },
	)()
	s.t.Cleanup(func() {
		_, _ = proto.TargetCloseTarget{TargetID: page.TargetID}.Call(browser)
		mu.Lock()
		defer mu.Unlock()
		for _, complaint := range complaints {
			s.t.Error("in the browser's console: ", complaint)
		}
	})
	page.MustNavigate(s.URL()).MustWaitLoad()
	return tab{page, s}
}

func (b tab) open(path string)       { b.MustNavigate(b.site.base + path).MustWaitLoad() }
func (b tab) value(js string) string { return b.MustEval("() => String(" + js + ")").Str() }

func (b tab) navigate(action func()) {
	arrived := b.WaitNavigation(proto.PageLifecycleEventNameLoad)
	action()
	arrived()
}

func (b tab) click(selector, text string) {
	b.navigate(func() { b.MustElementR(selector, text).MustClick() })
}

func (b tab) check(js, want string) {
	b.site.t.Helper()
	if got := b.value(js); !strings.Contains(got, want) {
		b.site.t.Errorf("at %s, %s is %.500q, want %q", b.value("location.pathname"), js, got, want)
	}
}

// samplePages picks, from a crawl, one page for each view, tab and layout.
func samplePages(s site) []string {
	var paths []string
	seen := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(s.crawl())) {
		page, query, _ := strings.Cut(path[1:], "?")
		section, _, isDetail := strings.Cut(page, "/")
		if !strings.HasPrefix(query, "tab=") && query != "layout=split" && query != "as=origins" || strings.Contains(query, "&") {
			query = ""
		}
		if kind := fmt.Sprint(section, isDetail, query); !seen[kind] && section != "api" && section != "assets" {
			seen[kind], paths = true, append(paths, path)
		}
	}
	return paths
}

func TestInABrowser(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	browser := startBrowser(t)
	captured := func(t *testing.T) tab {
		home := testenv.CapturedHome(t)
		snapshot(t, home)
		return openTab(browser, serve(t, home))
	}

	t.Run("every view opens, and fits a narrow screen", func(t *testing.T) {
		b := captured(t)
		paths := samplePages(b.site)
		if len(paths) < len(views)+6 {
			t.Errorf("only %v", paths)
		}
		b.MustSetViewport(360, 740, 1, false)
		for _, path := range paths {
			b.open(path)
			b.check(`document.querySelectorAll("h1").length + " " + document.querySelectorAll("[role=alert]").length`, "1 0")
			b.check("document.documentElement.scrollWidth <= innerWidth", "true")
		}
	})

	t.Run("from the timeline to a skill, a revision and its session", func(t *testing.T) {
		b := captured(t)
		b.click("nav a", "Timeline")
		b.click(".timeline .ref a", "^deploy-shop$")
		b.check(`document.querySelector("article").innerText`, "make test")
		b.click(".tabs a", "History")
		b.click("a.revision", ".")
		b.check(`document.querySelector(".lines").innerText`, "name: deploy-shop")
		b.click(".about .session a", "Bring the deploy skill up to date")
		b.check("location.pathname", "/sessions/20261225_102505_249672")
		b.check(`document.querySelector(":target").innerText`, "deploy-shop")
	})

	t.Run("pages say only what is true", func(t *testing.T) { testPagesSayOnlyWhatIsTrue(t, browser) })

	t.Run("days and failures", func(t *testing.T) { browseDaysAndFailures(t, browser) })

	t.Run("keyboard, theme and copying", func(t *testing.T) {
		b := openTab(browser, serve(t, smallHome(t)))
		b.check(`"[" + location.search + "]"`, "[]")
		b.navigate(func() { b.Keyboard.MustType('g', 's') })
		b.navigate(func() { b.Keyboard.MustType('/', 'd', 'u', 'm', 'p', input.Enter) })
		b.navigate(func() { b.Keyboard.MustType('j', input.Enter) })
		b.check("location.pathname", "/skills/data/dump")

		permissions := []proto.BrowserPermissionType{proto.BrowserPermissionTypeClipboardReadWrite, proto.BrowserPermissionTypeClipboardSanitizedWrite}
		must(t, proto.BrowserGrantPermissions{Permissions: permissions}.Call(browser))
		b.MustElement(".path .copy").MustClick()
		b.MustElementR("#toast", "Copied")
		if got := b.MustEval("() => navigator.clipboard.readText()").Str(); got != b.site.Abs("data/dump") {
			t.Errorf("copied %q", got)
		}

		const background = "getComputedStyle(document.body).backgroundColor"
		before := b.value(background)
		b.MustElement("#theme").MustClick()
		if b.open("/"); b.value(background) == before {
			t.Error("the theme did not change, or did not last")
		}
	})

	t.Run("planted scripts never run, and nothing is loaded from elsewhere", func(t *testing.T) {
		var loads atomic.Int32
		remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { loads.Add(1) }))
		defer remote.Close()
		b := openTab(browser, serve(t, plant(t, remote.URL).home))
		for _, path := range append(samplePages(b.site), "/skills/ops/deploy", "/skills/ops/deploy?file=page.html") {
			b.open(path)
			b.check(`window.planted + " " + document.querySelectorAll("main :is(script, img, iframe, [onerror])").length`, "undefined 0")
		}
		b.check("document.body.innerText", "<script>window.planted=1</script>")
		if loads.Load() > 0 {
			t.Errorf("%d remote loads", loads.Load())
		}
	})
}
