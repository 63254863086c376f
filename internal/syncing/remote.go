package syncing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install"
	"curator/internal/secrets"
	"curator/repo"
)

const (
	heads = "refs/heads/"
	// incomingRefs mirrors the refs that the last sync fetched.
	incomingRefs = "refs/curator/incoming/"
)

// errOvertaken reports that the remote's branch moved between the fetch and the push.
var errOvertaken = hint.Errorf("sync again", "the remote kept changing during the sync")

// remote is the other repository, as last seen.
type remote struct {
	store *gitstore.Store
	// name is a remote's name, or a URL. url is the latter in any case.
	name, url string
	// isFirst says that name is a URL and that the library has no remote, so that this one becomes origin.
	isFirst bool
	// local is the live branch, and branch the one that it follows. Both are short names.
	local, branch string
	refs          map[string]gitstore.ID
}

func findRemote(store *gitstore.Store, asked string) (*remote, error) {
	live, _ := store.Head()
	r := &remote{store: store, local: strings.TrimPrefix(live, heads)}
	config, err := store.LocalConfig()
	if err != nil {
		return nil, err
	}
	urls := map[string]string{}
	for key, value := range config {
		if name, isRemote := strings.CutPrefix(key, "remote."); isRemote && strings.HasSuffix(name, ".url") {
			urls[strings.TrimSuffix(name, ".url")] = value
		}
	}
	upstream := config["branch."+r.local+".remote"]
	if r.name, err = chooseRemote(asked, upstream, urls); err != nil {
		return nil, err
	}
	r.url, r.isFirst = cmp.Or(urls[r.name], r.name), len(urls) == 0
	if r.name == upstream {
		r.branch = strings.TrimPrefix(config["branch."+r.local+".merge"], heads)
	}
	return r, nil
}

func chooseRemote(asked, upstream string, urls map[string]string) (string, error) {
	names := slices.Sorted(maps.Keys(urls))
	if asked == "" {
		for _, name := range []string{upstream, "origin"} {
			if urls[name] != "" {
				return name, nil
			}
		}
		if len(names) == 1 {
			return names[0], nil
		}
		return "", hint.Run("name one, such as a private repository that you have made for it:", "sync",
			"URL").Errorf("there is no remote to sync with")
	}
	if urls[asked] != "" {
		return asked, nil
	}
	// Git runs in the library, so a relative path would start from there.
	if _, err := os.Stat(asked); err == nil {
		asked, _ = filepath.Abs(asked)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return urls[name] == asked }); i >= 0 {
		return names[i], nil
	}
	if strings.HasPrefix(asked, "-") || !strings.ContainsAny(asked, `:/\`) {
		return "", hint.Errorf("give a URL, or a name that git remote lists", "%q is not a remote", asked)
	}
	return asked, nil
}

func (r *remote) label() string { return secrets.Mask(r.name) }

// tip returns the commit of the remote's branch, which is zero if nothing has been pushed yet.
func (r *remote) tip() gitstore.ID { return r.refs[heads+r.branch] }

func (r *remote) hasBranches() bool {
	isBranch := func(ref string) bool { return strings.HasPrefix(ref, heads) }
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.refs)), isBranch)
}

// stateRef returns the name of this machine's state, here and on the remote.
func (r *remote) stateRef() string { return repo.StateRef(r.store) }

// fetch downloads the remote's branch, every machine's state and the bases of installed skills, if they are new.
func (r *remote) fetch(ctx context.Context) error {
	usual, err := r.list(ctx)
	if err != nil {
		return r.unreachable(err)
	}
	r.branch = r.chooseBranch(usual)
	if heads+r.branch == repo.ReviewBranch {
		return hint.Errorf("choose another with: git branch --set-upstream-to",
			"%s follows the curator branch, which is never synced", r.local)
	}
	var wanted, specs []string
	for name, id := range r.refs {
		isShared := name == heads+r.branch || strings.HasPrefix(name, repo.StateRefs)
		isNewBase := strings.HasPrefix(name, install.BaseRefs) && r.store.Ref(name).IsZero()
		if isNewBase || isShared && r.store.Ref(mirrorOf(name)) != id {
			wanted, specs = append(wanted, name), append(specs, "+"+name+":"+mirrorOf(name))
		}
	}
	if len(specs) == 0 {
		return nil
	}
	// Git then refuses trees that hold names such as ".." and ".git", or one name twice.
	args := []string{
		"-c", "fetch.fsckObjects=true", "fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules",
		"--no-write-fetch-head", r.name,
	}
	if _, err := r.store.Git(ctx, append(args, specs...)...); err != nil {
		return hint.Errorf("nothing was changed; see whether git fetch works in the library",
			"cannot fetch from %s: %w", r.label(), err)
	}
	for _, name := range wanted {
		r.refs[name] = r.store.Ref(mirrorOf(name))
	}
	return r.store.Err()
}

func mirrorOf(ref string) string { return incomingRefs + strings.TrimPrefix(ref, "refs/") }

func (r *remote) unreachable(err error) error {
	return hint.Errorf("check the address, the network and your git credentials: git ls-remote must work with it",
		"cannot reach %s: %w", r.label(), err)
}

// list reads the remote's refs, and returns its default branch.
func (r *remote) list(ctx context.Context) (usual string, err error) {
	out, err := r.store.Git(ctx, "ls-remote", "--symref", r.name, "HEAD", heads+"*", repo.StateRefs+"*",
		install.BaseRefs+"*")
	r.refs = map[string]gitstore.ID{}
	for line := range strings.SplitSeq(string(out), "\n") {
		value, name, _ := strings.Cut(line, "\t")
		if id, err := gitstore.ParseID(value); err == nil {
			r.refs[name] = id
		} else if name == "HEAD" {
			usual = strings.TrimPrefix(value, "ref: "+heads)
		}
	}
	return usual, err
}

// chooseBranch lets a machine on main join a library on master.
func (r *remote) chooseBranch(usual string) string {
	var branches []string
	for name := range r.refs {
		if short, isBranch := strings.CutPrefix(name, heads); isBranch && name != repo.ReviewBranch &&
			!strings.HasPrefix(short, frozenPrefix) {
			branches = append(branches, short)
		}
	}
	switch {
	case r.branch != "" || slices.Contains(branches, r.local):
		return cmp.Or(r.branch, r.local)
	case slices.Contains(branches, usual):
		return usual
	case len(branches) == 1:
		return branches[0]
	}
	return r.local
}

// remember makes a library's first remote its origin.
func (r *remote) remember(ctx context.Context) error {
	if !r.isFirst {
		return nil
	}
	for _, args := range [][]string{
		{"remote", "add", "origin", r.name},
		{"config", "branch." + r.local + ".remote", "origin"},
		{"config", "branch." + r.local + ".merge", heads + r.branch},
	} {
		if _, err := r.store.Git(ctx, args...); err != nil {
			return err
		}
	}
	r.name = "origin"
	return nil
}

// trackingRef is where git keeps the last known commit of a named remote's branch.
func (r *remote) trackingRef() string {
	return "refs/remotes/" + r.name + "/" + cmp.Or(r.branch, r.local)
}

// track moves that ref. Git does not when it fetches by URL, or has nothing to fetch.
func (r *remote) track(ctx context.Context) error {
	if r.name == r.url || r.tip().IsZero() || r.store.Ref(r.trackingRef()) == r.tip() {
		return nil
	}
	_, err := r.store.Git(ctx, "update-ref", r.trackingRef(), r.tip().String())
	return err
}

// push sets refs on the remote, where that is a fast-forward. It returns git's reason for each one that was refused.
func (r *remote) push(ctx context.Context, refs map[string]gitstore.ID) (refused map[string]error, err error) {
	var specs []string
	for name, id := range refs {
		if r.refs[name] != id {
			specs = append(specs, id.String()+":"+name)
		}
	}
	if len(specs) == 0 {
		return nil, nil
	}
	out, err := r.store.Git(ctx, append([]string{
		"push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", r.name,
	}, specs...)...)
	refused = map[string]error{}
	for line := range strings.SplitSeq(string(out), "\n") {
		if fields := strings.Split(line, "\t"); len(fields) == 3 && fields[0] == "!" {
			_, name, _ := strings.Cut(fields[1], ":")
			refused[name] = errors.Join(fmt.Errorf("%s refused %s: %s", r.label(), name, fields[2]), err)
		}
	}
	if err != nil && len(refused) == 0 {
		return nil, r.unreachable(err)
	}
	return refused, nil
}
