package terms

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// stopWords are function words, and the words that any skill uses about itself.
var stopWords = sync.OnceValue(func() map[string]bool {
	const list = `about after all also always an and any are as at be because been before being both but by
		can could did do does don each either else etc even every for from get gets had has have here how
		if in instead into is it its just like ll make may more most must my need needs never no none not now
		of off on once one only or other our out over own per same see should so some such than that the their
		them then there these they this those through to too two under until up us use used uses using ve very via
		want wants was we were what when where whether which while who why will with within without would yes you your
		skill skills md user users asks true false null http https www com org example examples step steps overview
		使用 用于 基于 通过 支持 相关 可以 需要 进行 包括 包含 以及 一个 所有 如果 技能 用户`
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
})

// meaningful leaves out stop words, single letters, numbers and version labels such as v2.
func meaningful(word string) bool {
	return utf8.RuneCountInString(word) > 1 && !stopWords()[word] &&
		strings.Trim(strings.TrimPrefix(word, "v"), "0123456789") != ""
}

// stem strips common English endings, so that collect, collector and collection are one term.
func stem(word string) string {
	const shortest = 4
	switch {
	case len(word) > shortest && strings.HasSuffix(word, "ies"):
		word = word[:len(word)-3] + "y"
	case len(word) >= shortest && word[len(word)-1] == 's' && !strings.ContainsRune("siu", rune(word[len(word)-2])):
		word = word[:len(word)-1]
	}
	for _, ending := range [...]string{"ment", "ing", "ion", "ed", "er", "or"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= shortest {
			word = root
			break
		}
	}
	if len(word) > shortest {
		word = strings.TrimSuffix(word, "e")
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] && word[n-1] < utf8.RuneSelf {
		word = word[:n-1]
	}
	return word
}
