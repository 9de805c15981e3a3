{{- define "zoperator.image" -}}
{{- with .Values.image }}{{ toJson (printf "%s%s" .repository (ternary (print "@" .digest) (print ":" .tag) (not (empty .digest)))) }}{{ end }}
{{- end }}

{{/* Takes the chart's context and a list of further flags. The kubelet would expand a single $. */}}
{{- define "zoperator.args" -}}
{{- $values := (first .).Values }}
{{- $settings := list
  (print "--uninstall-policy=" $values.uninstallPolicy)
  (print "--username-prefix=" $values.usernamePrefix)
  (print "--owner-references=" $values.ownerReferences)
  (print "--external-secret-hosts=" (join "," $values.externalSecretHosts)) }}
{{- concat (rest .) (default (list) $values.extraArgs) $settings | toJson | replace "$" "$$" }}
{{- end }}
