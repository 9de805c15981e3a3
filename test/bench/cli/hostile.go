package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
)

const (
	header     = "apiVersion: myoperator.01cloud.io/v1alpha1\n"
	tenantHead = header + "kind: UserConfig\nmetadata: {name: t@@}\nspec:\n  identity: {username: user, contact: user@example.com}\n"
	configMap  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
)

var hostileInputs = []struct {
	name  string
	write writeInput
}{
	{"plan: lists nested 9,900 deep", plan(repeat(12, nested(9900, "[", "", "]")+"\n---\n"))},
	{"plan: 110,000 values nested 9,000 deep, in JSON", plan(text(nested(9000, "[", strings.Repeat("1,", 110_000)+"1", "]")))},
	{"plan: Lists within Lists", plan(repeat(3, nested(4900, "{kind: List, items: [", "", "]}")+"\n---\n"))},
	{"plan: nesting through aliases", plan(text(aliasChain(500)))},
	{"plan: 500 documents under the alias allowance", plan(repeat(500, tenantHead+"  a: &a ["+strings.Repeat("x,", 6000)+"]\n  b: ["+strings.Repeat("*a,", 90)+"]\n---\n"))},
	{"plan: the same with long strings", plan(repeat(500, tenantHead+"  a: &a "+strings.Repeat("x", 3000)+"\n  b: ["+strings.Repeat("*a,", 1000)+"]\n---\n"))},
	{"plan: 32 MB of ---", plan(repeat(8_000_000, "---\n"))},
	{"plan: 32 MB of {}", plan(repeat(16_000_000, "{}"))},
	{"plan: 15 MB of values in one list", plan(text("["), repeat(7_500_000, "a,"), text("]"))},
	{"plan: 60 MB of values in 20,000 documents", plan(repeat(20_000, "["+strings.Repeat("a,", 1500)+"]\n---\n"))},
	{"plan: 60 MB in one value", plan(text("a: "), repeat(60_000, strings.Repeat("x", 1000)))},
	{"plan: 15 MB of comments", plan(text("a: b\n"), repeat(5_000_000, "#\n\n"))},
	{"plan: 100,000 %TAG directives", plan(repeat(100_000, "%TAG !t@@! x\n"), text("---\na: b\n"))},
	{"plan: a key repeated 100,000 times", plan(text(tenantHead), repeat(99_999, "  frozen: true\n"))},
	{"plan: repeated keys below a key of 500 kB", plan(text(tenantHead+"  ? "+strings.Repeat("k", 500_000)+"\n  :\n"), repeat(20_000, "    a@@: 1\n    a@@: 1\n"))},
	{"plan: 50,000 invalid members", plan(text(tenantHead+"  members:\n"), repeat(50_000, "  - {kind: a}\n"))},
	{"plan: 40,000 invalid labels", plan(text(header+"kind: TenantProfile\nspec: {}\nmetadata:\n  name: a\n  labels:\n"), repeat(40_000, "    -@@: a\n"))},
	{"plan: every sealed value invalid", plan(repeat(10, tenantHead+"  secrets:\n"+invalidSecrets(64)+"---\n"))},
	{"plan: the same in one entry of namespaces", plan(repeat(10, tenantHead+"  namespaces:\n  - name: a\n    secrets:\n"+strings.ReplaceAll(invalidSecrets(32), "  - ", "    - ")+"---\n"))},
	{"plan: 60,000 unknown fields, as YAML", func(f *folder) string {
		return plan(repeat(120, tenantHead+numbered(500, "  f@@: 1\n")+"---\n"))(f) + " -o yaml"
	}},
	{"plan: endless input", func(*folder) string { return "plan -f /dev/zero" }},
	{"seal: an endless certificate", func(*folder) string { return "seal a b --from-literal a=b --cert /dev/zero" }},
	{"seal: 128 values of 190 KiB", func(f *folder) string {
		for i := range 128 {
			f.file(fmt.Sprint("values/", i), repeat(190, strings.Repeat("x", 1024)))
		}
		certificate, err := newCertificate()
		f.err = errors.Join(f.err, err)
		f.file("cert.pem", text(certificate))
		return "seal a b --from-file values --cert cert.pem"
	}},
	{"addon pack: a file nested 6,000 deep", pack(text(configMap+"data: "+nested(6000, "{a: ", "b", "}")), nil)},
	{"addon pack: a patch nested 6,000 deep", pack(text(configMap), text(configMap+"data: "+nested(6000, "{a: ", "b", "}")))},
	{"addon pack: a patch of 7,500 keys", pack(text(configMap), text(configMap+"data: {"+numbered(7500, "@@,")+"}"))},
	{"addon pack: a patch of 3,400 list entries", pack(text(deployment+"[]}]}}}"), text(deployment+"["+numbered(3400, "{name: e@@},")+"]}]}}}"))},
	{"addon pack: 8 versions, each slow but within the limit", func(f *folder) string {
		for i := range 8 {
			f.file(fmt.Sprintf("addon/%d/object.yaml", i), text(deployment+"["+numbered(300, "{name: e@@},")+"]}]}}}"))
			f.file(fmt.Sprintf("addon/%d/kustomization.yaml", i), text("resources: [object.yaml]\npatches:\n"),
				repeat(20, "- {target: {name: '.*'}, patch: '{kind: A, metadata: {name: a, labels: {a: b}}}'}\n"))
		}
		return "addon pack addon"
	}},
}

const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {template: {spec: {containers: [{name: a, image: a, env: "

func plan(pieces ...piece) writeInput {
	return func(f *folder) string {
		f.file("in.yaml", pieces...)
		return "plan -f in.yaml"
	}
}

func pack(resource, patch piece) writeInput {
	return func(f *folder) string {
		kustomization := "resources: [object.yaml]\n"
		if f.file("addon/1.0.0/object.yaml", resource); patch != nil {
			f.file("addon/1.0.0/patch.yaml", patch)
			kustomization += "patches: [{path: patch.yaml}]\n"
		}
		f.file("addon/1.0.0/kustomization.yaml", text(kustomization))
		return "addon pack addon"
	}
}

func nested(depth int, opening, core, closing string) string {
	return strings.Repeat(opening, depth) + core + strings.Repeat(closing, depth)
}

func numbered(times int, content string) string {
	var all strings.Builder
	repeat(times, content)(&all)
	return all.String()
}

func aliasChain(links int) string {
	chain := "- &a0 x\n"
	for i := range links {
		chain += fmt.Sprintf("- &a%d %s\n", i+1, nested(10, "[", fmt.Sprint("*a", i), "]"))
	}
	return chain
}

// invalidSecrets gives each secret as many keys as the schema allows, and a mistake in each.
func invalidSecrets(count int) string {
	return numbered(count, "  - {name: s@@, type: sealed, sealedSecret: {encryptedData: {"+numbered(128, "k@@: 1, ")+"}}}\n")
}

func newCertificate() (string, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return "", err
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded})), err
}
