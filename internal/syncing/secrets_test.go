package syncing_test

import (
	"slices"
	"testing"

	"curator/internal/library"
	"curator/internal/secrets/secretstest"
	"curator/internal/settings"
	"curator/internal/syncing"
	"curator/internal/testenv"
	"curator/repo"
)

func TestSecretsInTheFormsThatPeopleWriteStopThePush(t *testing.T) {
	testenv.Isolate(t)
	dir, remote := t.TempDir(), t.TempDir()
	testenv.Git(t, remote, "init", "--bare")
	files, _ := secretstest.Skill()
	testenv.Write(t, dir, files)
	at := library.Location{Dir: dir, Home: t.TempDir()}
	r, err := repo.Open(repo.Options{Location: at, Settings: settings.Default()})
	if err != nil {
		t.Fatal(err)
	}
	result, err := syncing.Sync(t.Context(), r, syncing.Request{Remote: remote})
	if refs := testenv.Git(t, remote, "for-each-ref"); err == nil || refs != "" {
		t.Errorf("got %v, and the remote has %q", err, refs)
	}
	for file := range files {
		if !slices.ContainsFunc(result.Keys, func(key syncing.Key) bool { return key.File == file }) {
			t.Errorf("nothing was found in %s", file)
		}
	}
}
