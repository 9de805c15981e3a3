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

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Result is one imported tenant.
type Result struct {
	Config *v1alpha1.UserConfig
	// Templates are those that it names. One that comes from a replication is the same for every tenant.
	Templates []*v1alpha1.TenantTemplate
	// Sources are what its copies are made of.
	Sources []v1alpha1.Copy
	// Lists has, by namespace and field, what Capsule has enforced there of a policy.
	Lists map[string]map[string][]string
	// Differences name all that has no equal, or would be wider or looser.
	Differences []string
	// NoLoss are those among them that a move need not ask about: they lose nothing, or its own comparison finds them.
	NoLoss []string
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
	own        []ownTemplate
	// guardrails counts the objects of those.
	guardrails int
	result     Result
}

// differs words a difference. Where is a field of the source, or one of its objects.
func (d *draft) differs(where, format string, args ...any) {
	if text := where + ": " + fmt.Sprintf(format, args...); !slices.Contains(d.result.Differences, text) {
		d.result.Differences = append(d.result.Differences, text)
	}
}

// notes words a difference that is NoLoss.
func (d *draft) notes(where, format string, args ...any) {
	d.differs(where, format, args...)
	d.result.NoLoss = append(d.result.NoLoss, where+": "+fmt.Sprintf(format, args...))
}

// Objects returns the templates, and then the UserConfig.
func (r Result) Objects() (objects []client.Object) {
	for _, one := range r.Templates {
		objects = append(objects, one)
	}
	return append(objects, r.Config)
}

// Manifest returns an object's JSON, without the empty status that its Go type has.
func Manifest(obj client.Object) ([]byte, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	return json.Marshal(fields)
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
	d.result.Config, d.result.Lists = config, map[string]map[string][]string{}
	for _, ns := range d.namespaces {
		d.result.Lists[ns.Name] = admissionpolicy.Lists(&ns.policy, d.name, "")
	}
	for _, one := range d.result.Sources {
		d.result.Before = append(d.result.Before,
			fmt.Sprintf("kubectl label %s %s --namespace %s %s=true", strings.ToLower(one.Kind), shellWord(string(one.Name)), shellWord(one.Namespace), v1alpha1.LabelShareable))
	}
	err := admit(ctx, config)
	for _, one := range d.result.Templates {
		if _, judged := source.admitted[one]; !judged {
			source.admitted[one] = admit(ctx, one)
		}
		err = errors.Join(err, source.admitted[one])
	}
	return d.result, err
}

func admit(ctx context.Context, obj client.Object) error {
	encoded, err := json.Marshal(obj)
	if err != nil {
		return err
	}
	kind := obj.GetObjectKind().GroupVersionKind().Kind
	manifest := manifests.Manifest{Place: manifests.Place{File: "the " + kind + " that it would become"}, Kind: kind, Name: obj.GetName(), JSON: encoded}
	_, problems := plan.Admit(ctx, manifests.Input{Manifests: []manifests.Manifest{manifest}}, plan.NewWorld())
	for _, problem := range problems {
		err = errors.Join(err, problem)
	}
	return err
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
		if !ns.absent {
			names = append(names, shellWord(ns.Name))
		}
	}
	if len(names) > 0 {
		d.result.Before = append(d.result.Before, fmt.Sprintf("kubectl annotate namespace %s %s=%s", strings.Join(names, " "), v1alpha1.AnnotationAdopt, d.name))
	}
	return nil
}

func (d *draft) compareWithCluster(source *Source) {
	if source.configs[d.name] {
		d.differs("UserConfig/"+d.name, "exists already. Applying this one would change it, and undoing a move deletes it")
	}
	for _, profile := range source.defaultProfiles {
		d.notes("TenantProfile/"+profile, "is a default profile, so its members and guardrails come on top. zoperator plan --live shows them")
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
	d.notes("identity.contact", "is %s, since no user's name is an email address. Edit it, or pass --contact", noContact)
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
