package layout

// IsCache reports whether a file or folder of this name is made by installing or using a skill.
// No repair looks into it.
func IsCache(name string) bool {
	return name == "node_modules" || name == ".venv" || name == "venv" || IsDisposable(name)
}

// IsDisposable reports whether a cache of this name fills again by itself, unlike one of installed packages.
func IsDisposable(name string) bool {
	switch name {
	case "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".DS_Store":
		return true
	}
	return false
}
