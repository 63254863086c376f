package layout

// IsCache reports whether a file or folder of this name is made by using a skill, and so is no part of its lock.
func IsCache(name string) bool {
	switch name {
	case "__pycache__", "node_modules", ".venv", "venv", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", ".DS_Store":
		return true
	}
	return false
}
