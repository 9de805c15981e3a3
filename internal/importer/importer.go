// Package importer writes UserConfigs that adopt what Capsule, or anyone else, has made. It only reads.
package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Result is one imported tenant.
type Result struct {
	Config *v1alpha1.UserConfig
	// Differences name all that has no equal, or would be wider or looser.
	Differences []string
	// Before and After are the commands to run before the UserConfig is applied, and once it is ready.
	Before, After []string
}

// noContact is in a domain that is reserved for addresses which reach nobody.
const noContact = "unknown@example.invalid"

// draft is a tenant in the making.
type draft struct {
	name       string
	spec       v1alpha1.UserConfigSpec
	namespaces []*namespace
	result     Result
}

// differs words a difference. Where is a field of the source, or one of its objects.
func (d *draft) differs(where, format string, args ...any) {
	if text := where + ": " + fmt.Sprintf(format, args...); !slices.Contains(d.result.Differences, text) {
		d.result.Differences = append(d.result.Differences, text)
	}
}

// finish returns an error for a UserConfig that the API server would refuse.
func (d *draft) finish(ctx context.Context, source *Source, contact string) (Result, error) {
	if err := d.checkNamespaces(); err != nil {
		return Result{}, err
	}
	d.compareWithCluster(source)
	d.spec.Identity = v1alpha1.Identity{Username: d.name, Contact: d.contact(contact)}
	if len(d.name) < 3 {
		d.spec.Identity.Username += "-team"
	}
	// The username is only a handle. The policy is the default for what is adopted, and is spelt out for the reviewer.
	d.spec.ClusterRoles, d.spec.DeletionPolicy = []v1alpha1.TenantRole{}, v1alpha1.DeletionPolicyRetain
	d.takeExceptions(source)
	d.layOut()
	config := &v1alpha1.UserConfig{Spec: d.spec}
	config.Name, config.Kind, config.APIVersion = d.name, "UserConfig", v1alpha1.GroupVersion.String()
	encoded, err := json.Marshal(config)
	if err != nil {
		return Result{}, err
	}
	manifest := manifests.Manifest{Place: manifests.Place{File: "the UserConfig that it would become"}, Kind: config.Kind, Name: config.Name, JSON: encoded}
	_, problems := plan.Admit(ctx, manifests.Input{Manifests: []manifests.Manifest{manifest}}, plan.NewWorld())
	for _, problem := range problems {
		err = errors.Join(err, problem)
	}
	d.result.Config = config
	return d.result, err
}

func (d *draft) checkNamespaces() error {
	var names []string
	for _, ns := range d.namespaces {
		switch owner := tenancy.Read(ns.Namespace).Owner; {
		case tenancy.Reserved(ns.Name, ""):
			return fmt.Errorf("the namespace %s is reserved for the cluster or the operator, and cannot be adopted", ns.Name)
		case owner != "" && owner != d.name:
			return fmt.Errorf("the namespace %s belongs to the UserConfig %s", ns.Name, owner)
		}
		names = append(names, shellWord(ns.Name))
	}
	if len(names) > 0 {
		d.result.Before = []string{fmt.Sprintf("kubectl annotate namespace %s %s=%s", strings.Join(names, " "), v1alpha1.AnnotationAdopt, d.name)}
	}
	return nil
}

func (d *draft) compareWithCluster(source *Source) {
	if source.configs[d.name] {
		d.differs("UserConfig/"+d.name, "exists already, and applying this one would change it")
	}
	for _, profile := range source.defaultProfiles {
		d.differs("TenantProfile/"+profile, "is a default profile, so its members and guardrails come on top. zoperator plan --live shows them")
	}
}

// contact falls back on the first user whose name is an address.
func (d *draft) contact(given string) string {
	if given != "" {
		return given
	}
	for _, ns := range d.namespaces {
		for _, member := range ns.members {
			if address, err := mail.ParseAddress(member.Name); err == nil && address.Address == member.Name && member.Kind == "User" {
				return member.Name
			}
		}
	}
	d.differs("identity.contact", "is %s, since no user's name is an email address. Edit it, or pass --contact", noContact)
	return noContact
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.:/@]*$`)

// shellWord keeps a name that a member has chosen from becoming a command when an admin pastes it.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
