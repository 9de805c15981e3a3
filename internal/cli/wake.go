package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/sleep"
)

func newWakeCommand(connection connection) *cobra.Command {
	var length string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wake NAMESPACE",
		Short: "Wake a sleeping namespace, or keep one awake, for up to 12 hours",
		Long: `Creates a TenantWakeup in the namespace, and waits until pods may start again. It needs the role developer there.
It also deletes the wakeups of earlier runs that the new one outlasts.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			api, err := connection.client()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			end, err := wake(ctx, api, args[0], v1alpha1.Duration(length))
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is awake until %s at least\n", args[0], end.Local().Format(time.RFC3339))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&length, "for", "2h", "How long to keep it awake, such as 90m or 2h")
	cmd.Flags().DurationVar(&timeout, "timeout", 30*time.Second, "How long to wait for the manager")
	return cmd
}

// wakeupPrefix tells the command's wakeups from those that a GitOps tool would make again.
const wakeupPrefix = "wake-"

func wake(ctx context.Context, api client.Client, name string, length v1alpha1.Duration) (end time.Time, _ error) {
	var namespace corev1.Namespace
	err := api.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	switch {
	case apierrors.IsForbidden(err): // The right to wake it need not include this one.
	case err != nil:
		return end, err
	case namespace.Annotations[v1alpha1.AnnotationOwner] == "":
		return end, fmt.Errorf("the namespace %s is no tenant's, so it never sleeps", name)
	}
	// A pipeline must not depend on the manager by day.
	awake := err == nil && !sleep.On(&namespace).Asleep(time.Now())
	wakeup := &v1alpha1.TenantWakeup{ObjectMeta: metav1.ObjectMeta{Namespace: name, GenerateName: wakeupPrefix}, Spec: v1alpha1.TenantWakeupSpec{For: length}}
	err = api.Create(ctx, wakeup)
	// Kubernetes takes a moment to count what was deleted.
	if exceedsQuota(err) && deleteWakeups(ctx, api, wakeup, time.Now(), true) {
		_ = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, false, func(ctx context.Context) (bool, error) {
			err = api.Create(ctx, wakeup)
			return !exceedsQuota(err), nil
		})
	}
	if err != nil {
		return end, whyNoWakeup(wakeup, err)
	}
	end = sleep.WakeupEnd(wakeup.CreationTimestamp.Time, wakeup.Spec)
	if deleteWakeups(ctx, api, wakeup, end, awake); awake {
		return end, nil
	}
	err = wait.PollUntilContextCancel(ctx, 25*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		err := api.Get(ctx, client.ObjectKeyFromObject(wakeup), wakeup)
		return wakeup.Status.Until != nil, err
	})
	if err != nil && ctx.Err() != nil {
		return end, fmt.Errorf("the manager has not answered the TenantWakeup %s, which stays and takes effect once it does; ask a platform admin whether it runs", wakeup.Name)
	}
	return end, err
}

func exceedsQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

func whyNoWakeup(wakeup *v1alpha1.TenantWakeup, err error) error {
	switch name := wakeup.Namespace; {
	case apierrors.IsInvalid(err) && strings.Contains(err.Error(), "spec.for"):
		return fmt.Errorf("--for %q: must be whole hours, minutes or seconds, above zero and at most 12h, such as 90m or 2h", wakeup.Spec.For)
	case exceedsQuota(err):
		return fmt.Errorf("%s has as many TenantWakeups as it may; see kubectl get tenantwakeups -n %[1]s, and delete some: %w", name, err)
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot create resource"):
		return fmt.Errorf("you may not wake a namespace named %s. That takes its full name, as zoperator status lists it, and the role developer there, "+
			"which a freeze or a quarantine takes away", name)
	default:
		return err
	}
}

// deleteWakeups deletes the command's other ones that end by then. It is housekeeping, whose failure shows once the quota is full.
func deleteWakeups(ctx context.Context, api client.Client, beside *v1alpha1.TenantWakeup, endingBy time.Time, unansweredToo bool) (deleted bool) {
	var all v1alpha1.TenantWakeupList
	_ = api.List(ctx, &all, client.InNamespace(beside.Namespace), client.Limit(2*sleep.MostWakeups))
	for _, one := range all.Items {
		// Another run may still be waiting for one that is new, or has no answer.
		awaited := time.Since(one.CreationTimestamp.Time) < 5*time.Second || one.Status.Until == nil && !unansweredToo
		if one.GenerateName == wakeupPrefix && !awaited && !sleep.WakeupEnd(one.CreationTimestamp.Time, one.Spec).After(endingBy) && one.Name != beside.Name {
			deleted = api.Delete(ctx, &one, client.Preconditions{ResourceVersion: &one.ResourceVersion}) == nil || deleted
		}
	}
	return deleted
}

// sleepCells is a row about a namespace that sleeps.
func sleepCells(namespace string, asleep *v1alpha1.SleepStatus) []string {
	notes := []string{"freed: " + sleep.DescribeFreed(asleep.Freed)}
	if asleep.AwakePods > 0 {
		notes = append(notes, fmt.Sprintf("pods left running: %d", asleep.AwakePods))
	}
	if len(asleep.HeldCronJobs) > 0 {
		notes = append(notes, "CronJobs held back: "+strings.Join(asleep.HeldCronJobs, ", "))
	}
	return []string{namespace, "until " + asleep.Until.Local().Format(time.RFC3339), strings.Join(notes, "; ")}
}
