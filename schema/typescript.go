package schema

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/internal/tssyntax"
)

// TypeScript writes many schemas as TypeScript types that share their definitions.
//
// An int64 or uint64 that may pass 2^53 is `number | bigint`. A plain int is a `number`,
// since nearly all are small and the union would forbid arithmetic.
type TypeScript struct {
	*names
	namespace string
	brief     bool
}

// TypeScriptOptions choose what gets a name. By default only a recursive type does.
type TypeScriptOptions struct {
	NameStructs bool     // Every named struct gets one too.
	Namespace   string   // References go through this namespace, in which the caller puts the definitions.
	Reserved    []string // Names that the surrounding code uses.
}

// NewTypeScript returns a writer with no definitions yet.
func NewTypeScript(options TypeScriptOptions) *TypeScript {
	t := &TypeScript{names: newNames(options.NameStructs, options.Reserved)}
	if options.Namespace != "" {
		t.namespace = options.Namespace + "."
	}
	return t
}

// Type returns s as a type that may refer to [TypeScript.Definitions]. Its later lines start with indent.
func (t *TypeScript) Type(s *Schema, indent string) string {
	t.findRecursion(s, map[*shape]bool{})
	return strings.Join(t.use(s, indent), " | ")
}

// Brief is [TypeScript.Type] on one line and with no comments, for use inside a comment.
func (t *TypeScript) Brief(s *Schema) string {
	return (&TypeScript{t.names, t.namespace, true}).Type(s, "")
}

// Definitions returns a `type Name = …;` for each type referred to so far.
func (t *TypeScript) Definitions(indent string) []string {
	var definitions []string
	t.each(func(name string, s *Schema) {
		definitions = append(definitions, "type "+name+" = "+strings.Join(t.inPlace(s, indent), " | ")+";")
	})
	return definitions
}

// use returns the members of a union.
func (t *TypeScript) use(s *Schema, indent string) []string {
	if name := t.nameOf(s); name != "" {
		return []string{t.namespace + name}
	}
	return t.inPlace(s, indent)
}

func (t *TypeScript) inPlace(s *Schema, indent string) []string {
	switch {
	case s.wraps() && (s.form == formCustom || s.elem.Nullable()):
		return t.use(s.elem, indent)
	case s.wraps():
		return append(t.use(s.elem, indent), "null")
	case s.Enum() != nil:
		return s.enumTypes()
	case s.form == formStruct:
		return []string{t.object(s, indent)}
	case s.form == formMap:
		return []string{"{ " + t.keyType(s.key) + ": " + strings.Join(t.use(s.elem, indent), " | ") + " }"}
	case s.form == formList:
		return []string{listOf(t.use(s.elem, indent))}
	case s.Kind() == Integer && s.mayBeBig():
		return []string{"number", "bigint"}
	}
	return []string{map[Kind]string{Any: "unknown", Boolean: "boolean", Integer: "number", Number: "number", String: "string"}[s.Kind()]}
}

func (s *Schema) enumTypes() []string {
	var literals []string
	for _, value := range s.choicesOnTheWire(s.Enum()) {
		if s.Kind() == Integer && isBigInteger(value) {
			value = append(value.Clone(), 'n')
		}
		literals = append(literals, string(value))
	}
	return literals
}

func listOf(union []string) string {
	if len(union) > 1 {
		return "(" + strings.Join(union, " | ") + ")[]"
	}
	return union[0] + "[]"
}

func (s *Schema) mayBeBig() bool {
	safelyBounded := func(keywords ...string) bool {
		return slices.ContainsFunc(s.constraints, func(c constraint) bool {
			return slices.Contains(keywords, c.keyword) && !isBigInteger(c.value)
		})
	}
	kind := s.goType.Kind()
	return (kind == reflect.Int64 || kind == reflect.Uint64) &&
		(!safelyBounded("minimum", "exclusiveMinimum") || !safelyBounded("maximum", "exclusiveMaximum"))
}

func (t *TypeScript) keyType(key *Schema) string {
	if key.Enum() != nil {
		return "[key in " + strings.Join(key.core().enumTypes(), " | ") + "]?"
	}
	return "[key: string]"
}

// object fits on one line unless a member has a comment or takes several itself.
func (t *TypeScript) object(s *Schema, indent string) string {
	inner := indent + "  "
	var members []string
	for _, f := range s.fields {
		member := tssyntax.Key(f.Name)
		if !t.brief {
			member = tssyntax.Comment(f.Schema.remarks(), inner) + member
		}
		if !f.Required {
			member += "?"
		}
		members = append(members, member+": "+strings.Join(t.use(f.published(), inner), " | "))
	}
	if s.rest != nil {
		members = append(members, "[key: string]: unknown")
	}
	line := strings.Join(members, "; ")
	switch {
	case members == nil && s.output:
		return "{}"
	case members == nil:
		return "{ [key: string]: never }"
	case t.brief || len(line) <= 80 && !strings.Contains(line, "\n"):
		return "{ " + line + " }"
	}
	return "{\n" + inner + strings.Join(members, ";\n"+inner) + ";\n" + indent + "}"
}

// remarks is what the type cannot say: the doc, constraints and default, as JSDoc tags.
func (s *Schema) remarks() string {
	parts := []string{s.doc}
	for part := s.core(); ; part = part.elem.core() {
		if part.Kind() == Integer && !part.output {
			parts = append(parts, "@integer")
		}
		for _, c := range part.constraints {
			if c.choices == nil && string(c.value) != string(rawjson.String(durationPattern)) {
				parts = append(parts, "@"+c.keyword+" "+rawjson.Text(c.value))
			} else if c.choices == nil {
				parts = append(parts, `A duration such as "1m30s".`)
			}
		}
		if part.form != formList || part.elem.Kind() == Array {
			break
		}
	}
	if s.fallback != nil {
		parts = append(parts, "@default "+string(s.fallback))
	}
	if s.example != nil {
		parts = append(parts, "@example "+string(s.example))
	}
	if s.deprecated {
		parts = append(parts, "@deprecated")
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
