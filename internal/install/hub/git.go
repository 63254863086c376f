package hub

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/text"
)

func (c *Client) openGitHub(ctx context.Context, repository, ref string) (*tree, error) {
	if err := checkPath(repository); err != nil {
		return nil, err
	}
	return c.openRepository(ctx, c.base(githubService)+"/"+repository, ref)
}

func (c *Client) openRepository(ctx context.Context, address, ref string) (*tree, error) {
	return c.trees.get(address+" "+ref, func() (*tree, error) { return c.fetchRepository(ctx, address, ref) })
}

// fetchRepository fetches one commit's listing. Files come when they are read, and nothing is checked out.
func (c *Client) fetchRepository(ctx context.Context, address, ref string) (t *tree, err error) {
	if strings.HasPrefix(address, "-") || strings.HasPrefix(ref, "-") || strings.ContainsAny(ref, ":+*^~ \n") {
		return nil, hint.Errorf("name a branch, a tag or a commit", "%q is not a ref", ref)
	}
	q, err := c.newQuarantine(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			q.remove()
		}
	}()
	q.isWhole = ctx.Value(wholeKey{}) != nil
	commit, err := q.fetchCommit(ctx, address, ref)
	if err != nil && strings.Contains(err.Error(), "returned error: 30") {
		// Git would follow a redirect anywhere, so it follows none, and the guard does it instead.
		address, err = c.followRedirect(ctx, q.effectiveURL(ctx))
		if err == nil {
			commit, err = q.fetchCommit(ctx, address, ref)
		}
	}
	if err != nil {
		if hint.Of(err) == "" {
			cause := strings.ReplaceAll(err.Error(), address, withoutPassword(address))
			err = hint.Errorf("check the address, the ref and your git credentials", "%s", text.Line(cause))
		}
		return nil, err
	}
	t = &tree{close: q.remove, git: q, name: strings.TrimSuffix(path.Base(filepath.ToSlash(address)), ".git")}
	fetched, _ := os.ReadFile(filepath.Join(q.dir, "FETCH_HEAD"))
	isBranch := ref == "" || ref == "HEAD" || bytes.HasPrefix(fetched, []byte(commit+"\t\tbranch '"))
	t.pinned = !isBranch
	t.trust = trustOf(q.effectiveURL(ctx), isBranch || bytes.Contains(fetched, []byte("\t\ttag '")))
	return t.at(ctx, commit)
}

// at returns a repository's tree at another of its commits.
func (t *tree) at(ctx context.Context, commit string) (*tree, error) {
	other := &tree{close: t.close, git: t.git, name: t.name, trust: t.trust, pinned: t.pinned, revision: commit}
	other.load = func(ctx context.Context, entries []gitstore.File, use func(gitstore.File, []byte) error) error {
		return t.git.read(ctx, commit, entries, use)
	}
	var err error
	other.entries, err = t.git.entries(ctx, commit)
	other.sortEntries()
	return other, err
}

func (c *Client) followRedirect(ctx context.Context, address string) (string, error) {
	_, final, err := c.visit().get(ctx, strings.TrimRight(address, "/")+"/info/refs?service=git-upload-pack", maxIndexSize)
	if final == nil {
		return "", err
	}
	final.RawQuery = ""
	return strings.TrimSuffix(final.String(), "/info/refs"), nil
}

func (q *quarantine) effectiveURL(ctx context.Context) string {
	out, _ := q.git(ctx, "", "ls-remote", "--get-url", "origin")
	return strings.TrimSpace(string(out))
}

func (q *quarantine) fetchCommit(ctx context.Context, address, ref string) (string, error) {
	if _, err := q.git(ctx, "", "config", "remote.origin.url", address); err != nil {
		return "", err
	}
	wanted, filter := "FETCH_HEAD", "--filter=blob:none"
	if q.isWhole {
		filter = "--no-filter"
	}
	err := q.fetch(ctx, "", "--depth=1", filter, "origin", cmp.Or(ref, "HEAD"))
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "dumb http"):
		err = q.fetch(ctx, "", "origin", cmp.Or(ref, "HEAD"))
	case len(ref) >= 7 && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == "":
		// No server gives a commit by a short name, and some by no name at all.
		wanted, err = ref, q.fetch(ctx, "", filter, "--no-write-fetch-head", "origin", "+refs/heads/*:refs/remotes/origin/*")
	}
	if err != nil {
		return "", err
	}
	commit, err := q.git(ctx, "", "rev-parse", "--verify", "--quiet", wanted+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("it has no commit %s", ref)
	}
	return strings.TrimSpace(string(commit)), nil
}

func (q *quarantine) entries(ctx context.Context, commit string) (entries []gitstore.File, err error) {
	err = q.stream(ctx, "", func(out *bufio.Reader) error {
		for len(entries) <= maxEntries {
			line, err := out.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			}
			header, name, _ := strings.Cut(strings.TrimSuffix(line, "\x00"), "\t")
			var f gitstore.File
			var kind, id string
			if _, err := fmt.Sscanf(header, "%o %s %s", &f.Mode, &kind, &id); err != nil {
				return err
			}
			if f.ID, err = gitstore.ParseID(id); err != nil {
				return err
			}
			entries = append(entries, f.At(name))
		}
		return hint.Errorf("clone it yourself, and install from the folder", "the repository has over %d files", maxEntries)
	}, "ls-tree", "-r", "-z", commit)
	return entries, err
}

// fetchMissing gets the files that the first fetch left out. Left to itself, git would make a request for each.
func (q *quarantine) fetchMissing(ctx context.Context, commit string, entries []gitstore.File) error {
	if q.isWhole {
		return nil
	}
	q.fetching.Lock()
	defer q.fetching.Unlock()
	listed, err := q.git(ctx, "", "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit)
	if err != nil {
		return err
	}
	lines := map[string]bool{}
	for line := range strings.FieldsSeq(string(listed)) {
		lines[line] = true
	}
	var missing strings.Builder
	for _, f := range entries {
		if lines["?"+f.ID.String()] {
			fmt.Fprintln(&missing, f.ID)
		}
	}
	if missing.Len() == 0 {
		return nil
	}
	return q.fetch(ctx, missing.String(), "--filter=blob:none", "--no-write-fetch-head", "--stdin", "origin")
}

func (q *quarantine) read(
	ctx context.Context, commit string, entries []gitstore.File, use func(gitstore.File, []byte) error,
) error {
	if err := q.fetchMissing(ctx, commit, entries); err != nil {
		return err
	}
	var all strings.Builder
	for _, f := range entries {
		fmt.Fprintln(&all, f.ID)
	}
	return q.stream(ctx, all.String(), func(out *bufio.Reader) error {
		for _, f := range entries {
			header, _ := out.ReadString('\n')
			size, err := strconv.Atoi(strings.TrimSpace(header))
			if err != nil {
				return fmt.Errorf("the server did not send %q", f.Path)
			}
			data := make([]byte, min(size, maxFileSize+1))
			if _, err := io.ReadFull(out, data); err != nil {
				return err
			}
			if err := use(f, data); err != nil {
				return err
			}
			// The rest of a file that is too large, and the line's end.
			if _, err := out.Discard(size - len(data) + 1); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=%(objectsize)")
}
