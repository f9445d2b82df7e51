package rank_test

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ratstack/ratstack/internal/rank"
)

func texts(all ...string) []rank.Document {
	var documents []rank.Document
	for _, text := range all {
		documents = append(documents, rank.Document{Fields: []rank.Field{{Text: text}}})
	}
	return documents
}

func expect(t *testing.T, documents []rank.Document, query string, want ...int) {
	t.Helper()
	page, total := rank.New(documents).Search(rank.Query{Text: query})
	if !slices.Equal(page, want) || total != len(want) {
		t.Errorf("%.40q found %v of %d, want %v", query, page, total, want)
	}
}

func TestSpellingsThatMatch(t *testing.T) {
	for _, c := range []struct{ kind, text, query string }{
		{"stem", "Cancels shipped orders", "cancelling"},
		{"possessive", "the customer’s address", "customers"},
		{"camel case", "createOrder", "order"},
		{"camel case in the query", "an order", "createOrder"},
		{"acronym", "parseHTTPHeader", "http"},
		{"after an acronym", "parseHTTPHeader", "header"},
		{"plural acronym", "listURLs", "url"},
		{"digits", "base64Encode", "base64"},
		{"without the version", "OAuth2", "oauth"},
		{"snake case", "_refund_payment_", "payments"},
		{"dotted", "billing.invoice", "invoice"},
		{"hyphen", "rate-limit", "limit"},
		{"joined", "JavaScript", "javascript"},
		{"split", "javascript", "JavaScript"},
		{"accent", "café", "CAFE"},
		{"decomposed", "cafe\u0301", "caf\u00e9"},
		{"decomposed camel case", "cafe\u0301Menu", "menu"},
		{"sharp s", "Straße", "STRASSE"},
		{"stroke", "Łódź", "lodz"},
		{"dotted capital", "İstanbul", "istanbul"},
		{"full width", "ＰＤＦ", "pdf"},
		{"soft hyphen", "ware\u00adhouse", "warehouse"},
		{"byte-order mark", "\ufeffwelcome", "welcome"},
		{"invalid bytes", "one\xfftwo", "two"},
		{"Greek", "ΛΟΓΟΣ", "λόγος"},
		{"Russian stem", "Создание заказов", "заказы"},
		{"Russian yo", "ёлка", "елка"},
		{"Arabic vowels", "كِتَاب", "كتاب"},
		{"Hebrew points", "שָׁלוֹם", "שלום"},
		{"Hindi", "मौसम की जानकारी", "मौसम"},
		{"Chinese", "查询明天的天气预报", "天气怎么样"},
		{"one Chinese character", "小猫照片", "猫"},
		{"Latin within Chinese", "导出PDF文件", "pdf"},
		{"Japanese", "注文を作成します", "注文の一覧"},
		{"katakana compound", "データベースサーバー", "サーバー"},
		{"half-width katakana", "ｻｰﾊﾞｰ", "サーバー"},
		{"hiragana", "赤いりんごを買う", "りんご"},
		{"Korean particle", "주문을 생성합니다", "주문"},
		{"decomposed Korean", "\u110c\u116e\u1106\u116e\u11ab", "주문"},
		{"Thai", "ตรวจสอบสภาพอากาศวันนี้", "อากาศ"},
		{"short Thai word", "ร้านขายยาใกล้บ้าน", "ยา"},
	} {
		t.Run(c.kind, func(t *testing.T) { expect(t, texts("unrelated", c.text), c.query, 1) })
	}
}

func TestJunkMatchesNothing(t *testing.T) {
	for _, c := range []struct{ kind, text, query string }{
		{"stop words", "What is in the box, and isn't it yours?", "what’s in the… isn’t it"},
		{"only stop words shared", "Can you send the invoice?", "can you find the zebra"},
		{"punctuation", "a - b ... ?", "- ... ?"},
		{"invisible", "text", "\u200d"},
		{"part of a word", "category", "cat"},
		{"part of a number", "version 3.14", "14"},
		{"short i", "мойка", "моика"},
		{"Hindi vowel", "कुल", "कल"},
		{"one shared Chinese character", "明天的会议", "天气"},
		{"Japanese grammar", "注文を作成します", "写真を削除します"},
		{"two shared Thai letters", "สภาพอากาศ", "อาหาร"},
	} {
		t.Run(c.kind, func(t *testing.T) { expect(t, texts(c.text), c.query) })
	}
}

func TestOrder(t *testing.T) {
	t.Run("rare terms first", func(t *testing.T) {
		expect(t, texts("list users", "list teams", "refund payment"), "list refund", 2, 0, 1)
	})
	t.Run("short documents first", func(t *testing.T) {
		expect(t, texts("invoice tax ledger audit", "invoice"), "invoice", 1, 0)
	})
	t.Run("more terms beat repeats", func(t *testing.T) {
		expect(t, texts("tax tax tax tax", "tax rate form year", "rate"), "tax tax tax rate", 1, 0, 2)
	})
	t.Run("a long body does not dilute a title", func(t *testing.T) {
		expect(t, []rank.Document{
			{Fields: []rank.Field{{Text: "orders", Weight: 2}, {Text: "refund" + strings.Repeat(" policy", 4)}}},
			{Fields: []rank.Field{{Text: "refund", Weight: 2}, {Text: strings.Repeat("policy ", 5)}}},
			{Fields: []rank.Field{{Text: "refund", Weight: 2}}},
		}, "refund", 1, 2, 0)
	})
	t.Run("heavy fields first", func(t *testing.T) {
		expect(t, []rank.Document{
			{Fields: []rank.Field{{Text: "refund", Weight: 0.3}, {Text: "order", Weight: 1}}},
			{Fields: []rank.Field{{Text: "order", Weight: 0.3}, {Text: "refund", Weight: 1}}},
			{Name: "refundOrder"},
			{Fields: []rank.Field{{Text: "refund", Weight: -1}}},
		}, "refund", 2, 1, 0)
	})
}

func TestANameComesFirst(t *testing.T) {
	documents := append(texts("order order order"),
		rank.Document{Name: "Order", Fields: []rank.Field{{Text: "a long text on other matters entirely"}}},
		rank.Document{Name: "order"},
		rank.Document{Name: "who"},
		rank.Document{Name: "$"},
	)
	expect(t, documents, "order", 2, 1, 0)
	expect(t, documents, " Order\n", 1, 2, 0)
	expect(t, documents, "ORDER", 1, 2, 0)
	expect(t, documents, "Who", 3)
	expect(t, documents, "$", 4)
}

func TestANameIsFoundHoweverItIsSpelt(t *testing.T) {
	for _, query := range []string{"who am i", "Who am I?", "who_am_i", "tools.whoAmI", "tools.whoAmI()"} {
		expect(t, []rank.Document{{Name: "who"}, {Name: "whoAmI"}}, query, 1)
	}
}

func TestPaging(t *testing.T) {
	index := rank.New(texts("a", "b", "c", "d"))
	for _, c := range []struct {
		query rank.Query
		page  []int
		total int
	}{
		{rank.Query{Text: " \t"}, []int{0, 1, 2, 3}, 4},
		{rank.Query{Offset: 1, Limit: 2}, []int{1, 2}, 4},
		{rank.Query{Offset: -1, Limit: -1}, []int{0, 1, 2, 3}, 4},
		{rank.Query{Offset: 3, Limit: math.MaxInt}, []int{3}, 4},
		{rank.Query{Offset: math.MaxInt, Limit: math.MaxInt}, nil, 4},
		{rank.Query{Offset: 1, Keep: func(document int) bool { return document%2 == 1 }}, []int{3}, 2},
	} {
		if page, total := index.Search(c.query); !slices.Equal(page, c.page) || total != c.total {
			t.Errorf("%+v found %v of %d, want %v of %d", c.query, page, total, c.page, c.total)
		}
	}
	expect(t, nil, "")
	expect(t, nil, "anything at all")
}

// hugeUnits, repeated, make the texts on which a step that is not linear would hang.
var hugeUnits = []string{"y", "aB", "A", "a_", "a.", "a'", "\u0301", "\u200d", "天", "ก่", "🇩🇪", "word ", "\xff"}

func TestHugeTexts(t *testing.T) {
	for _, unit := range hugeUnits {
		text := "needle a" + strings.Repeat(unit, 100_000/len(unit))
		expect(t, texts("hay", text), text, 1)
	}
}

func TestConcurrentSearches(t *testing.T) {
	index := rank.New(texts("send mail", "read mail"))
	var searches sync.WaitGroup
	for want, query := range []string{"sending", "reading"} {
		searches.Go(func() {
			for range 100 {
				if page, _ := index.Search(rank.Query{Text: query}); !slices.Equal(page, []int{want}) {
					t.Errorf("%q found %v", query, page)
				}
			}
		})
	}
	searches.Wait()
}
