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

// openRepository fetches one commit's listing. Files come when they are read, and nothing is checked out.
func (c *Client) openRepository(ctx context.Context, address, ref string) (t *tree, err error) {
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
			err = hint.Errorf("check the address, the ref and your git credentials", "%s", text.Line(strings.ReplaceAll(err.Error(), address, withoutPassword(address))))
		}
		return nil, err
	}
	t = &tree{read: q.read, close: q.remove, revision: commit, name: strings.TrimSuffix(path.Base(filepath.ToSlash(address)), ".git")}
	fetched, _ := os.ReadFile(filepath.Join(q.dir, "FETCH_HEAD"))
	isBranch := ref == "" || ref == "HEAD" || bytes.HasPrefix(fetched, []byte(commit+"\t\tbranch '"))
	t.pinned, t.trust = !isBranch, trustOf(q.effectiveURL(ctx), isBranch || bytes.Contains(fetched, []byte("\t\ttag '")))
	t.entries, err = q.entries(ctx, commit)
	return t, err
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
	wanted := "FETCH_HEAD"
	err := q.fetch(ctx, "", "--depth=1", "--filter=blob:none", "origin", cmp.Or(ref, "HEAD"))
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "dumb http"):
		err = q.fetch(ctx, "", "origin", cmp.Or(ref, "HEAD"))
	case len(ref) >= 7 && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == "":
		// No server gives a commit by a short name, and some by no name at all.
		wanted, err = ref, q.fetch(ctx, "", "--filter=blob:none", "--no-write-fetch-head", "origin", "+refs/heads/*:refs/remotes/origin/*")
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
	q.commit = commit
	return entries, err
}

func (q *quarantine) read(ctx context.Context, entries []gitstore.File, use func(gitstore.File, []byte) error) error {
	listed, err := q.git(ctx, "", "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", q.commit)
	if err != nil {
		return err
	}
	var all, missing strings.Builder
	for _, f := range entries {
		fmt.Fprintln(&all, f.ID)
		if bytes.Contains(listed, []byte("?"+f.ID.String())) {
			fmt.Fprintln(&missing, f.ID)
		}
	}
	// Left to itself, git would make a request for each file.
	if missing.Len() > 0 {
		if err := q.fetch(ctx, missing.String(), "--filter=blob:none", "--no-write-fetch-head", "--stdin", "origin"); err != nil {
			return err
		}
	}
	return q.stream(ctx, all.String(), func(out *bufio.Reader) error {
		for _, f := range entries {
			header, _ := out.ReadString('\n')
			size, err := strconv.Atoi(strings.TrimSpace(header))
			if err != nil {
				return fmt.Errorf("the server did not send %q", f.Path)
			}
			if size > maxFileSize {
				return tooLarge(text.Line(f.Path), maxFileSize)
			}
			data := make([]byte, size+1)
			if _, err := io.ReadFull(out, data); err != nil {
				return err
			}
			if err := use(f, data[:size]); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=%(objectsize)")
}
