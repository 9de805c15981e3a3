package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Sleep stops a namespace's pods outside the hours in which it is awake. It changes no workload's spec.
// +kubebuilder:validation:XValidation:rule="has(self.never) && self.never || has(self.awake) && self.awake.size() > 0",message="must have a window, or the namespace would never be awake",fieldPath=".awake"
// +kubebuilder:validation:XValidation:rule="has(self.never) && self.never || has(self.timeZone)",message="is required, such as Europe/Berlin or UTC",fieldPath=".timeZone"
type Sleep struct {
	// The IANA time zone of the windows, such as Europe/Berlin or UTC.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Z][A-Za-z0-9/_+-]*$') && self != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0",message="must be the IANA name of a time zone, such as Europe/Berlin or UTC"
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// When the namespace is awake. Windows add up.
	// +kubebuilder:validation:MaxItems=14
	// +listType=atomic
	// +optional
	Awake []Window `json:"awake,omitempty"`

	// Keeps the namespace awake, whatever this or an earlier layer says.
	// +optional
	Never bool `json:"never,omitempty"`
}

// Window is a time of day on some days of the week.
// +kubebuilder:validation:XValidation:rule="self.from != self.to && '0' + self.from != self.to && self.from != '0' + self.to",message="from and to are the same, so the window is empty; a whole day is from 00:00 to 24:00"
// +kubebuilder:validation:XValidation:rule="self.from != '24:00'",message="must be before 24:00; write 00:00 on the next day",fieldPath=".from"
type Window struct {
	// The days on which the window begins. The default is every day.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=7
	// +listType=atomic
	// +optional
	Days []Day `json:"days,omitempty"`

	// When the window begins, such as "07:00".
	// +required
	From TimeOfDay `json:"from"`

	// When it ends, such as "20:00" or "24:00". A time before from is on the next day.
	// +required
	To TimeOfDay `json:"to"`
}

// Day is a day of the week.
// +kubebuilder:validation:Enum=Mon;Tue;Wed;Thu;Fri;Sat;Sun
type Day string

// TimeOfDay is hours and minutes on a 24-hour clock.
// +kubebuilder:validation:MaxLength=5
// +kubebuilder:validation:XValidation:rule="self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')",message="must be hours and minutes on a 24-hour clock, such as 07:00 or 20:30"
type TimeOfDay string

// Scheduled takes nil for a namespace for which no layer has sleep.
func (s *Sleep) Scheduled() bool { return s != nil && !s.Never }

// SleepStatus is how a sleeping namespace stands.
type SleepStatus struct {
	// When it wakes.
	// +required
	Until metav1.Time `json:"until"`

	// What the pods that were stopped when it fell asleep had requested, by quota key.
	// +kubebuilder:validation:MaxProperties=8
	// +optional
	Freed map[string]string `json:"freed,omitempty"`

	// How many pods are left running. It may lag by five minutes.
	// +optional
	AwakePods int32 `json:"awakePods,omitempty"`

	// The CronJobs whose runs are held back. Beyond 16, the last entry counts the others.
	// +kubebuilder:validation:MaxItems=17
	// +listType=atomic
	// +optional
	HeldCronJobs []string `json:"heldCronJobs,omitempty"`
}
