package template

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func compiled(t require.TestingT, spec string) *Template {
	source := &v1alpha1.TenantTemplate{}
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &source.Spec))
	return Compile(source)
}

// holding returns a spec with one object, whose field x has that text.
func holding(text string) string {
	encoded, _ := json.Marshal(text)
	return `parameters: [{name: text, default: a}, {name: count, default: 2}, {name: ratio, default: 1, type: number}, {name: any, default: {b: 1, a: [1]}}],
  objects: [{apiVersion: v1, kind: Thing, metadata: {name: it}, x: ` + string(encoded) + "}]"
}

func render(template *Template, given map[string]apiextensionsv1.JSON) (map[string]any, error) {
	if template.Problem != nil {
		return nil, template.Problem
	}
	values, err := template.Parameters(given)
	if err != nil {
		return nil, err
	}
	values[TenantName], values[NamespaceShort], values[Members] = "pay", "dev", []map[string]string{{"name": "ann", "namespace": "ci"}}
	values[TenantLabels] = map[string]string{"d": "4", "b": "2", "a": "1", "c": "3", "e": "5"}
	rendered, err := template.Objects[0].Render(NewEvaluation(values))
	if err != nil {
		return nil, err
	}
	return rendered.Object, nil
}

func TestAnExpressionAloneGivesATypedValueAndInsideTextAString(t *testing.T) {
	for text, want := range map[string]any{
		"":                              "",
		"a$ $$ $x {y} $":                "a$ $$ $x {y} $",
		"$${tenant.name} $$${x}":        "${tenant.name} $${x}",
		"${params.count}":               int64(2),
		"${params.ratio * 1.5}":         1.5,
		"${params.count}${true} ${0.5}": "2true 0.5",
		"${{'a': {'b': '}'}}}":          map[string]any{"a": map[string]any{"b": "}"}},
		`${'\'}' + r'\' + """}"}"""}`:   `'}\}"}`,
		"${1 // }\n + 1}":               int64(2),
		"${namespace.short}-${members[0].namespace}-${'namespace'}": "dev-ci-namespace",
		"${members.map(namespace, namespace.name)}":                 []any{"ann"},
		"${tenant.labels.map(k, k).join('')}":                       "abcde",
		"${params.any.map(k, k)}":                                   []any{"a", "b"},
		"${dyn(params.any).filter(k, k > 'a')}":                     []any{"b"},
		"${[1, null, optional.none(), optional.of(2u)]}":            []any{int64(1), int64(2)},
		"${tenant.labels.?absent}":                                  nil,
	} {
		rendered, err := render(compiled(t, holding(text)), nil)
		require.NoError(t, err, text)
		require.Equal(t, want, rendered["x"], text)
	}
}

func TestAMistakeNamesItsPathAndItsCause(t *testing.T) {
	object := func(fields string) string { return "objects: [{" + fields + "}]" }
	const thing = "apiVersion: v1, kind: Thing, "
	squared := "${lists.range(1000).map(a, lists.range(1000).map(b, a + b).size())}"
	for spec, want := range map[string]string{
		holding("${params.text"):                          "spec.objects[0].x: has a ${ with no }",
		holding("${ }"):                                   "has an empty ${}",
		holding("${1 +}"):                                 "${1 +}: Syntax error",
		holding("${params.txt}"):                          "there is no params.txt, only params.any, params.count, params.ratio, params.text",
		holding("${HOME}"):                                "there is no HOME, only members, namespace.name",
		holding("${tenant}"):                              "there is no tenant, only tenant.home",
		holding("${params.text + 1}"):                     "no matching overload",
		holding("${1.map(a, a)}"):                         "only a list or a map",
		holding("a ${members}"):                           "cannot stand inside text",
		holding("a ${params.any.a}"):                      "cannot stand inside text",
		holding("${members[0].mail}"):                     "spec.objects[0].x: ${members[0].mail}: no such key: mail",
		holding("${1.0 / 0.0}"):                           "which a manifest cannot hold",
		holding("${duration('1s')}"):                      "convert it with string()",
		holding("${{1: 2}}"):                              "a key that is no string",
		holding(squared):                                  "cost more than the limit of 1000000",
		holding(strings.Repeat("${1}", 257)):              "more than the limit of 256 expressions",
		holding("${'" + strings.Repeat("a", 4096) + "'}"): "limit",
		holding("${[[1]]" + strings.Repeat(".map(l, [l, l, l, l])", 12) + "}"):                         "more than the limit of 256 KiB",
		holding(strings.Repeat("a", 256<<10)):                                                          "larger than the limit of 256 KiB",
		object(thing + "metadata: {name: a}, x: " + strings.Repeat("[", 33) + strings.Repeat("]", 33)): "deeper than the limit of 32",
		object(thing + `metadata: {name: a}, x: {"${tenant.name}": b}`):                                "cannot have an expression",
		object(thing + `metadata: {name: "${members[0].name}"}`):                                       "metadata.name: ${members[0].name}: cannot read members",
		object(thing + `metadata: {name: "a,${tenant.name}"}`):                                         `spec.objects[0].metadata.name: "a,pay" is no valid name`,
		object(thing + `metadata: {name: zoperator-viewer}`):                                           "the operator's own names",
		object(thing + `metadata: {name: a, generateName: a}`):                                         "metadata.generateName: is not allowed",
		object(thing + `metadata: {name: a, labels: {b: "${1}"}}`):                                     "the value of b must be a string",
		object(thing + `metadata: {name: a, labels: {` + v1alpha1.LabelName + `: b}}`):                 "is the operator's",
		object(thing + `metadata: "${{'name': 'a'}}"`):                                                 "metadata.name: is required",
		object(`apiVersion: v1, kind: "${params.kind}", metadata: {name: a}`):                          "kind must be plain text",
		object(`apiVersion: v1, kind: Namespace, metadata: {name: a}`):                                 "a Namespace is not allowed",
		object(`apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}`):                     "would delete data",
		object(`apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition`):                  "is not allowed",
		object(`apiVersion: myoperator.01cloud.io/v1alpha1, kind: TenantNamespace`):                    "own kinds",
		object(`apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}`):     "declare its subjects in members",
		object(`apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}`):     "spec.scope must be Tenant",
		"scope: Tenant, " + holding("${namespace.name}"):                                               "there is no namespace.name in a template of scope Tenant",
		"parameters: [{name: a}], " + object(thing+"metadata: {name: a}"):                              "values.a: is required",
		"parameters: [{name: a, type: list, default: b}], " + object(thing+"metadata: {name: a}"):      "spec.parameters[0].default: must be of type list, not string",
	} {
		_, err := render(compiled(t, spec), nil)
		require.ErrorContains(t, err, want, "%.200s", spec)
	}
}

func TestNoValueBecomesStructureOrAnExpression(t *testing.T) {
	alone, inText := compiled(t, holding("${params.text}")), compiled(t, holding("<${params.text}>"))
	pieces := rapid.SampledFrom([]string{"${", "$${", "}", "params.count", "\n", "- a: b", `"`, "'", "\\", "null", "{a: 1}", "\x00", "é", " #"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		encoded, _ := json.Marshal(text)
		for template, want := range map[*Template]string{alone: text, inText: "<" + text + ">"} {
			rendered, err := render(template, map[string]apiextensionsv1.JSON{"text": {Raw: encoded}})
			require.NoError(t, err)
			require.Equal(t, map[string]any{"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": "it"}, "x": want}, rendered)
		}
	})
	_, err := render(alone, map[string]apiextensionsv1.JSON{"text": {Raw: []byte(`{"a": 1}`)}})
	require.EqualError(t, err, "values.text: must be of type string, not object")
}

// FuzzScan holds the scanner to CEL's own lexer: it takes whole whatever CEL takes for an expression.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{"a${b}c", "$${a}", "${{'a': '}'}}", `r'\' + "\"}"`, `"""}"""`, "1 // }\n", "${namespace.name}", `b"}"`, "{1: {}}", "a.?namespace"} {
		f.Add(seed)
	}
	env, err := baseEnvironment()
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		if parts, err := scan(text); err == nil && !strings.Contains(text, namespaceAlias) {
			var joined string
			for _, one := range parts {
				if one.expression {
					joined += "${" + unaliased(one.text) + "}"
				} else {
					joined += strings.ReplaceAll(one.text, "${", "$${")
				}
			}
			require.Equal(t, text, joined)
		}
		if _, issues := env.Parse(text); issues.Err() == nil && !strings.Contains(text, namespaceWord) {
			parts, err := scan(fmt.Sprintf("${%s\n}}", text))
			require.NoError(t, err)
			require.Equal(t, []part{{text + "\n", true}, {"}", false}}, parts)
		}
	})
}

func TestNoCallBuildsMoreThanTheLimit(t *testing.T) {
	for text, want := range map[string]string{
		"${[lists.range(2000)].map(l, lists.range(2000).map(i, l).flatten().size())}":                 "flatten would give more than the limit",
		"${[lists.range(300)].map(l, [l.map(i, l)].map(square, l.map(i, square.flatten().size())))}":  "cost more than the limit",
		"${['" + strings.Repeat("a", 300) + "'].map(s, s.replace('a', s).replace('a', s).size())}":    "replace would give more than the limit",
		"${['" + strings.Repeat("a", 300) + "'].map(s, lists.range(900).map(i, 'x').join(s).size())}": "join would give more than the limit",
	} {
		_, err := render(compiled(t, holding(text)), nil)
		require.ErrorContains(t, err, want)
	}
	object, err := render(compiled(t, holding("${[['a'], ['b-c']].flatten().join('-').replace('-', '+', 1)} ${[[['d']]].flatten(2).join()}")), nil)
	require.NoError(t, err)
	require.Equal(t, "a+b-c d", object["x"])
}
