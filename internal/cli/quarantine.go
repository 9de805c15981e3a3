package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

type quarantineCommand struct {
	connection
	reason     string
	responders []string
	role       *choice
	lift       bool
	timeout    time.Duration
}

func newQuarantineCommand(connection connection) *cobra.Command {
	q := &quarantineCommand{connection: connection}
	cmd := &cobra.Command{
		Use:   "quarantine NAME (--reason REASON | --lift)",
		Short: "End all access to a tenant but the responders', and all its traffic",
		Long: `Pods keep running, and nothing is pruned, rolled or expired until the quarantine is lifted.
It waits until all is closed, the members' own RoleBindings and NetworkPolicies too,
and names what the operator does not close. Only --lift ends it, and gives all that back.
Running it again replaces the reason and all responders.`,
		Example:           "  zoperator quarantine payments --reason INC-4211 --responder Group:oidc:sre\n  zoperator quarantine payments --lift",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE:              q.run,
	}
	cmd.Flags().StringVar(&q.reason, "reason", "", "Why, such as the number of the incident")
	cmd.Flags().StringArrayVar(&q.responders, "responder", nil, "User:NAME, Group:NAME or ServiceAccount:NAMESPACE/NAME; may be repeated")
	q.role = choiceFlag(cmd, "role", "", "The responders' role", "admin", "owner", "developer", "tester", "viewer")
	cmd.Flags().BoolVar(&q.lift, "lift", false, "Give back what the spec says")
	cmd.Flags().DurationVar(&q.timeout, "timeout", time.Minute, "How long to wait for the manager")
	return cmd
}

// wanted returns nil to lift the quarantine.
func (q *quarantineCommand) wanted(cmd *cobra.Command) (*v1alpha1.Quarantine, error) {
	switch {
	case q.lift && slices.ContainsFunc([]string{"reason", "responder", "role"}, cmd.Flags().Changed):
		return nil, errors.New("--lift does not go with --reason, --responder or --role")
	case q.lift:
		return nil, nil
	case strings.TrimSpace(q.reason) == "":
		return nil, errors.New("pass --reason to begin or change a quarantine, or --lift to end one")
	}
	quarantine, kinds := &v1alpha1.Quarantine{Reason: q.reason, SetByCommand: true}, []string{rbacv1.UserKind, rbacv1.GroupKind, rbacv1.ServiceAccountKind}
	for _, text := range q.responders {
		kind, name, _ := strings.Cut(text, ":")
		i := slices.IndexFunc(kinds, func(known string) bool { return strings.EqualFold(known, kind) })
		if i < 0 || name == "" || kinds[i] == rbacv1.ServiceAccountKind && !strings.Contains(name, "/") {
			return nil, fmt.Errorf("--responder %q: must be User:NAME, Group:NAME or ServiceAccount:NAMESPACE/NAME", text)
		}
		// A comma alone can be part of a name, such as one from LDAP.
		if slices.ContainsFunc(kinds, func(next string) bool { return strings.Contains(strings.ToLower(name), ","+strings.ToLower(next)+":") }) {
			return nil, fmt.Errorf("--responder %q: names several. Repeat the flag for each", text)
		}
		responder := v1alpha1.Member{Kind: kinds[i], Name: name, Role: v1alpha1.TenantRole(q.role.value)}
		if responder.Kind == rbacv1.ServiceAccountKind {
			responder.Namespace, responder.Name, _ = strings.Cut(name, "/")
		}
		quarantine.Responders = append(quarantine.Responders, responder)
	}
	return quarantine, nil
}

func (q *quarantineCommand) run(cmd *cobra.Command, args []string) error {
	wanted, err := q.wanted(cmd)
	if err != nil {
		return err
	}
	api, err := q.client()
	if err != nil {
		return err
	}
	tenant := &v1alpha1.UserConfig{}
	if err := api.Get(cmd.Context(), client.ObjectKey{Name: args[0]}, tenant); apierrors.IsNotFound(err) {
		return fmt.Errorf("%w. If the tenant was deleted, first apply its UserConfig again", err)
	} else if err != nil {
		return err
	}
	if q.lift && !tenant.Quarantined() {
		// An earlier run may have timed out.
		if reopening, err := isReopening(cmd.Context(), api, tenant); err != nil {
			return err
		} else if reopening {
			if err := q.await(cmd.Context(), api, tenant); err != nil {
				return err
			}
		}
		cmd.Printf("%s is not in quarantine.\n", tenant.Name)
		return nil
	}
	if nameSideEffects(cmd, tenant, wanted); q.lift {
		nameForeignSaves(cmd, api, tenant)
	}
	if err := setQuarantine(cmd.Context(), api, tenant, wanted); err != nil {
		return err
	}
	if err = q.await(cmd.Context(), api, tenant); !q.lift {
		nameOpenings(cmd, api, tenant)
	}
	if err != nil {
		return err
	}
	if !q.lift {
		repeatWarnings(cmd, tenant, v1alpha1.WarningAccountWithheld, "")
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), outcomeOf(tenant))
	return err
}

func setQuarantine(ctx context.Context, api client.Client, tenant *v1alpha1.UserConfig, wanted *v1alpha1.Quarantine) error {
	type operation struct {
		Op    string               `json:"op"`
		Path  string               `json:"path"`
		Value *v1alpha1.Quarantine `json:"value,omitempty"`
	}
	patch, err := json.Marshal([]operation{{Op: map[bool]string{true: "remove", false: "add"}[wanted == nil], Path: "/spec/quarantine", Value: wanted}})
	if err != nil {
		return err
	}
	// The field manager is no GitOps tool's and not kubectl's, so none of those takes the field for its own to remove.
	// Only the metadata comes back, so a spec that does not decode cannot fail this.
	stored := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: tenant.Name}}
	stored.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("UserConfig"))
	err = api.Patch(ctx, stored, client.RawPatch(types.JSONPatchType, patch), client.FieldOwner(v1alpha1.QuarantineFieldManager), client.FieldValidation(metav1.FieldValidationStrict))
	tenant.Generation = stored.Generation
	return err
}

// await leaves the tenant as it last saw it.
func (q *quarantineCommand) await(ctx context.Context, api client.Reader, tenant *v1alpha1.UserConfig) error {
	generation := tenant.Generation
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, q.timeout, true, func(ctx context.Context) (bool, error) {
		var present v1alpha1.UserConfig
		if err := api.Get(ctx, client.ObjectKey{Name: tenant.Name}, &present); err != nil {
			return false, err
		}
		if *tenant = present; tenant.Quarantined() == q.lift {
			return false, errors.New("someone else has changed spec.quarantine back, such as a GitOps tool that has the field in its files")
		}
		if tenant.Status.ObservedGeneration < generation || meta.IsStatusConditionTrue(tenant.Status.Conditions, v1alpha1.ConditionQuarantined) == q.lift {
			return false, nil
		}
		if !q.lift {
			return true, nil
		}
		reopening, err := isReopening(ctx, api, tenant)
		return !reopening, err
	})
	switch {
	case !wait.Interrupted(err):
		return err
	case tenant.Status.ObservedGeneration < generation:
		return fmt.Errorf("the spec is changed, but the manager has not acted on it within %s. Check that it runs", q.timeout)
	case q.lift:
		return fmt.Errorf("not all is given back after %s, and the manager keeps trying: %s", q.timeout, statusOf(tenant).ready().Message)
	default:
		return fmt.Errorf("the quarantine is not in force everywhere after %s, and the manager keeps trying: %s", q.timeout, statusOf(tenant).ready().Message)
	}
}

// isReopening reports whether the manager is still giving back what it closed. The condition Quarantined goes before that begins.
func isReopening(ctx context.Context, api client.Reader, tenant *v1alpha1.UserConfig) (bool, error) {
	for _, listed := range tenant.Status.Namespaces {
		if listed.State != v1alpha1.NamespacePending && listed.State != v1alpha1.NamespaceError || tenant.Paused() {
			continue
		}
		var namespace corev1.Namespace
		if err := client.IgnoreNotFound(api.Get(ctx, client.ObjectKey{Name: listed.Namespace}, &namespace)); err != nil {
			return false, err
		}
		if record := tenancy.Read(&namespace); record.OwnerUID == tenant.UID && record.QuarantineKey != "" && namespace.DeletionTimestamp == nil {
			return true, nil
		}
	}
	return false, nil
}
