// Package secretstest plants secrets in a skill, for the tests of each way out of a library.
package secretstest

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// forms gives, for each file, text with a place for a secret.
var forms = map[string]string{
	"SKILL.md":            "---\nname: planted\ndescription: Uploads it, and my API key is %s\n---\nGo.\n",
	"scripts/default.py":  "key = os.environ.get('X_API_KEY', '%s')\n",
	"scripts/default.js":  "const k = process.env.X_TOKEN || '%s';\n",
	"scripts/typed.py":    "api_key: str = \"%s\"\n",
	"scripts/curl.sh":     "curl -u bob:%s https://example.com\n",
	"scripts/mysql.sh":    "mysql -u root -p%s shop\n",
	"scripts/ssh.sh":      "sshpass -p %s ssh pi@nas\n",
	"assets/server.xml":   "<server><password>%s</password></server>\n",
	"references/hosts.md": "| Host | Password |\n|---|---|\n| nas | %s |\n",
	"references/prose.md": "Use this token %s for uploads.\n",
	"references/log.txt":  "token: \x1b[32m%s\x1b[0m\n",
	"assets/netrc":        "machine example.com login bob password %s\n",
	"assets/pgpass":       "db:5432:shop:bob:%s\n",
	"assets/token.txt":    "%s\n",
	"assets/jar.txt":      "example.com\tTRUE\t/\tTRUE\t0\tsid\t%s\n",
}

// Skill returns the files of a skill at the path "planted", and the secret in each. None is committed as text.
func Skill() (files, secrets map[string]string) {
	files, secrets = map[string]string{}, map[string]string{}
	for name, form := range forms {
		sum := sha256.Sum256([]byte(name))
		secret := fmt.Sprintf("%x", sum[:16])
		files["planted/"+name], secrets["planted/"+name] = fmt.Sprintf(form, secret), secret
	}
	return files, secrets
}

// Leaked returns the files whose secret, or the start of it, is in text.
func Leaked(text string) []string {
	var leaked []string
	_, secrets := Skill()
	for file, secret := range secrets {
		if strings.Contains(text, secret[:10]) {
			leaked = append(leaked, file)
		}
	}
	return leaked
}
