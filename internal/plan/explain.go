package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Explanation is each of a tenant's merged specs, value by value. Its JSON form is public.
type Explanation struct {
	Tenant     string      `json:"tenant"`
	Namespaces []Explained `json:"namespaces"`
}

// Explained is one namespace. The one named requested stands for any that a member may ask for.
type Explained struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Layers names them, the lowest first.
	Layers []string `json:"layers"`
	Values []Value  `json:"values"`
	// Notes say why the namespace does not get all of this.
	Notes []string `json:"notes,omitempty"`
}

// Value is the smallest part of a spec that a layer can set.
type Value struct {
	Field string          `json:"field"`
	Value json.RawMessage `json:"value"`
	// From is one of the layers, or else default, template default, budget, selfService or sleep.
	From string `json:"from"`
}

// Explain resolves one tenant of a world, which is a cluster's or that of some files.
func Explain(world World, name string, options Options) (Explanation, error) {
	p, tenant, err := resolveAlone(world, name, options)
	if err != nil {
		return Explanation{}, err
	}
	explanation := Explanation{Tenant: name}
	for _, ns := range tenant.Namespaces() {
		explanation.Namespaces = append(explanation.Namespaces, explain(*ns, p.after.templates))
	}
	if tenant.Offer != nil {
		offered := explain(*tenant.Offer, p.after.templates)
		offered.Namespace = tenant.Home.Config.DerivedNamespace("*")
		explanation.Namespaces = append(explanation.Namespaces, offered)
	}
	return explanation, nil
}

func resolveAlone(world World, name string, options Options) (*planner, resolve.Tenant, error) {
	if world.Tenants[name] == nil {
		return nil, resolve.Tenant{}, fmt.Errorf("there is no UserConfig named %q", name)
	}
	before := world
	if world.Namespaces == nil {
		before = NewWorld()
	}
	p := newPlanner(before, world, options)
	return p, p.follow(name, unrendered).outcome, nil
}

func explain(ns resolve.Namespace, templates map[string]*template.Template) Explained {
	explained := Explained{Name: ns.Short, Namespace: ns.Name, Layers: []string{}, Values: []Value{}, Notes: notesOn(ns, templates)}
	if ns.Dropped {
		return explained
	}
	// setBy has, for each field and value, the layers that say so.
	setBy := map[[2]string][]string{}
	for _, origin := range ns.Origins() {
		explained.Layers = append(explained.Layers, origin.Name)
		// A key stands in the merged spec as it is read, unless that is deferred.
		for _, quota := range []*v1alpha1.Quota{&origin.Spec.ResourceQuota, &origin.Spec.Reserved} {
			*quota = amounts.Respelt(*quota, func(key string) bool { return ns.Spec.ResourceQuota[key] != "" })
		}
		for _, value := range valuesOf(&origin.Spec) {
			key := [2]string{value.Field, string(value.Value)}
			setBy[key] = append(setBy[key], origin.Name)
		}
	}
	for _, value := range valuesOf(withDefaults(effective(ns), ns, templates)) {
		key := [2]string{value.Field, string(value.Value)}
		switch layers := setBy[key]; {
		case len(layers) == 0:
			value.From = impliedBy(ns, value.Field)
		// Rules add up, so each of two that are equal has a layer of its own.
		case value.Field == "networkPolicy[]":
			value.From, setBy[key] = layers[0], layers[1:]
		default:
			value.From = layers[len(layers)-1]
		}
		explained.Values = append(explained.Values, value)
	}
	return explained
}

// effective fills in what holds though no layer says it.
func effective(ns resolve.Namespace) *v1alpha1.UserConfigSpec {
	spec := ns.Spec.DeepCopy()
	spec.Namespace = cmp.Or(spec.Namespace, &v1alpha1.Namespace{})
	spec.Namespace.PodSecurity, spec.DeletionPolicy = render.PodSecurity(ns), ns.Spec.DeletionPolicyFor(ns.Claim.Origin)
	if !spec.DeletionPolicy.Keeps() && ns.Record.Request == nil {
		spec.DeletionGracePeriod = cmp.Or(spec.DeletionGracePeriod, v1alpha1.DefaultGracePeriod)
	}
	if ns.Share == nil {
		return spec
	}
	for key, amount := range ns.Share.Most() {
		if spec.ResourceQuota == nil {
			spec.ResourceQuota = v1alpha1.Quota{}
		}
		spec.ResourceQuota[string(key)] = cmp.Or(spec.ResourceQuota[string(key)], v1alpha1.Quantity(amount.String()))
	}
	return spec
}

func impliedBy(ns resolve.Namespace, field string) string {
	switch {
	case field == "resourceQuota."+string(resolve.RequestQuotaKey):
		return "selfService"
	case field == "resourceQuota."+sleep.WakeupQuotaKey:
		return "sleep"
	case strings.HasPrefix(field, "resourceQuota.") && ns.Config.Spec.Pooled():
		return "pooled budget, at most"
	case strings.HasPrefix(field, "resourceQuota."):
		return "budget"
	case strings.HasPrefix(field, "templates["):
		return "template default"
	case field == "identity.subject":
		return "spec"
	case field == "clusterRoles", field == "permissions":
		return ns.LastLayer() // Its members name the tenant's own user.
	default:
		return "default"
	}
}

func notesOn(ns resolve.Namespace, templates map[string]*template.Template) (notes []string) {
	add := func(holds bool, note string) {
		if holds {
			notes = append(notes, note)
		}
	}
	add(ns.Dropped, "No entry or request asks for it any more. It has no access, and keeps all else as it was")
	add(ns.Claim.Verdict == tenancy.Conflict, "It gets nothing, since it "+ns.Claim.Objection)
	if ns.ProfileProblem != nil {
		add(true, ns.ProfileProblem.Message)
	}
	add(ns.Undecodable != "", ns.Undecodable)
	add(len(ns.HeldAddons) > 0, "These add-ons stay as they are, since their profile is missing: "+strings.Join(ns.HeldAddons, ", "))
	add(ns.Config.Quarantined(), "The tenant is in quarantine, so only its responders have access, and it has no traffic")
	add(ns.Spec.Frozen, "The tenant is frozen, so its members only read")
	add(ns.Config.Paused(), "The tenant is paused, so this may not be applied yet")
	if !ns.Dropped {
		desired := render.Namespace(ns, render.Sources{Templates: templates})
		for _, problem := range status.TemplateProblems(desired) {
			add(true, problem.Message)
		}
		for _, object := range desired.Objects {
			// An endpoint is judged by a flag of the manager's.
			if object.Problem != nil && !strings.Contains(object.Problem.Message, "--external-secret-hosts") {
				add(true, object.String()+": "+object.Problem.Message)
			}
		}
	}
	return notes
}

// valuesOf cuts a spec as finely as layers merge it.
func valuesOf(spec *v1alpha1.UserConfigSpec) (values []Value) {
	add := func(field string, value any) {
		if text := inJSON(value); text != "null" && text != `""` && text != "" {
			values = append(values, Value{Field: field, Value: json.RawMessage(text)})
		}
	}
	addEach := func(prefix string, fields any) {
		plain, _ := treeOf(fields).(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(plain)) {
			add(prefix+"."+key, plain[key])
		}
	}
	// addEntry leaves out of the value the fields that name the entry.
	addEntry := func(list, name string, entry any, naming ...string) {
		plain, _ := treeOf(entry).(map[string]any)
		maps.DeleteFunc(plain, func(key string, _ any) bool { return slices.Contains(naming, key) })
		add(list+"["+name+"]", plain)
	}
	add("identity.subject", spec.Identity.Subject)
	add("clusterRoles", spec.ClusterRoles)
	add("permissions", spec.Permissions)
	for _, member := range spec.Members {
		addEntry("members", member.Kind+" "+strings.TrimPrefix(member.Namespace+"/"+member.Name, "/"), member, "kind", "namespace", "name")
	}
	addEach("resourceQuota", spec.ResourceQuota)
	addEach("reserved", spec.Reserved)
	addEach("limitRange", spec.LimitRange)
	for _, rule := range spec.NetworkPolicy {
		add("networkPolicy[]", rule)
	}
	addEach("policy", spec.Policy)
	addEach("policyWarn", spec.PolicyWarn)
	for _, exception := range spec.Exceptions {
		add("exceptions["+string(exception)+"]", true)
	}
	if settings := spec.Namespace; settings != nil {
		add("namespace.podSecurity", settings.PodSecurity)
		add("namespace.podSecurityWarn", settings.PodSecurityWarn)
		addEach("namespace.labels", settings.Labels)
		addEach("namespace.annotations", settings.Annotations)
	}
	for _, account := range spec.ServiceAccounts {
		field := "serviceAccounts[" + string(account.Name) + "]"
		if add(field+".imagePullSecrets", account.ImagePullSecrets); len(account.ImagePullSecrets)+len(account.Annotations) == 0 {
			add(field, struct{}{})
		}
		addEach(field+".annotations", account.Annotations)
	}
	for _, one := range spec.Copies {
		addEntry("copies", one.Kind+" "+one.Target(), one, "kind", "as")
	}
	for _, secret := range spec.Secrets {
		addEntry("secrets", secret.Name, withoutValues(secret), "name")
	}
	for _, addon := range spec.Addons {
		addEntry("addons", string(addon.Name), addon, "name")
	}
	for _, entry := range spec.Templates {
		field := "templates[" + string(entry.Name) + "]"
		add(field, true)
		addEach(field+".values", entry.Values)
	}
	add("sleep", spec.Sleep)
	add("deletionPolicy", spec.DeletionPolicy)
	add("deletionGracePeriod", spec.DeletionGracePeriod)
	return values
}

func withoutValues(declared v1alpha1.Secret) *v1alpha1.Secret {
	secret := declared.DeepCopy()
	if secret.SealedSecret != nil {
		for key := range secret.SealedSecret.EncryptedData {
			secret.SealedSecret.EncryptedData[key] = hidden
		}
	}
	if secret.ExternalSecret != nil && secret.ExternalSecret.Credentials != nil {
		secret.ExternalSecret.Credentials = &v1alpha1.Credentials{SecretKey: hidden}
	}
	return secret
}
