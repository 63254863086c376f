package layout

import "slices"

var (
	// installed folders hold packages, which do not come back by themselves.
	installed = []string{"node_modules", ".venv", "venv"}
	// disposable folders fill again by themselves.
	disposable = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox"}

	// CacheFolders are never tracked, nor searched for skills. A skill may ship a site-packages, so a lock covers that.
	CacheFolders = slices.Concat(installed, []string{"site-packages"}, disposable)
)

// IsCache reports whether a file or folder of this name is made by installing or using a skill.
// No repair looks into it.
func IsCache(name string) bool { return slices.Contains(installed, name) || IsDisposable(name) }

// IsDisposable reports whether a file or folder of this name is made again whenever it is missing.
func IsDisposable(name string) bool { return name == ".DS_Store" || slices.Contains(disposable, name) }
