//go:build e2e

package install

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"curator/e2e/hermestest"
	"curator/internal/install/hub/hubtest"
	"curator/internal/llm/llmtest"
)

func TestMain(m *testing.M) { os.Exit(hermestest.Main(m)) }

func TestHermesListsASkillFromEverySourceAsAHubSkill(t *testing.T) {
	user, server := hermestest.New(t), hubtest.New(t)
	user.Configure(llmtest.Script(), false)
	run := func(program, stdin string, args ...string) string {
		cmd := user.Command(program, args...)
		cmd.Env, cmd.Stdin = append(append(cmd.Env, server.Env()...), "COLUMNS=200"), strings.NewReader(stdin)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
		return string(out)
	}
	offers := server.OfferEveryKind()
	for _, offer := range offers {
		run("curator", "", "install", offer.Typed)
	}
	listed := run("hermes", "", "skills", "list", "--source", "hub")
	for _, offer := range offers {
		if !strings.Contains(listed, " "+path.Base(offer.Path)+" ") {
			t.Errorf("%s is not listed", offer.Path)
		}
	}
	if !strings.Contains(listed, fmt.Sprintf("%d hub-installed, 0 builtin, 0 local", len(offers))) {
		t.Errorf("Hermes lists:\n%s", listed)
	}

	// Each takes the other's word for an uninstall, and what Hermes deleted can come back.
	run("curator", "", "uninstall", "from-url")
	run("hermes", "y\n", "skills", "uninstall", "from-git")
	run("curator", "", "snapshot")
	lock, _ := os.ReadFile(filepath.Join(user.Home, ".hermes", "skills", ".hub", "lock.json"))
	if strings.Contains(string(lock), `"from-git"`) || strings.Contains(string(lock), `"from-url"`) {
		t.Errorf("lock.json:\n%s", lock)
	}
	run("curator", "", "restore", "from-git")
	run("curator", "", "tap", "add", "acme/tools")
	if listed := run("hermes", "", "skills", "list") + run("hermes", "", "skills", "tap", "list"); !strings.Contains(listed, fmt.Sprintf("%d hub-installed", len(offers)-1)) || !strings.Contains(listed, "acme/tools") {
		t.Errorf("Hermes lists:\n%s", listed)
	}
}
