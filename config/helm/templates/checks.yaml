{{- range .Values.extraArgs }}
{{- if regexMatch "^--(uninstall-policy|username-prefix|owner-references|external-secret-hosts|helm-uninstall)(=|$)" . }}
{{- fail (printf "extraArgs: the chart sets %s itself; use its value of that name, such as usernamePrefix" (first (splitList "=" .))) }}
{{- end }}
{{- end }}

{{- /* Helm can roll a failed first install back by uninstalling it, and that must delete no tenant that was there before. */}}
{{- if and .Release.IsInstall (eq .Values.uninstallPolicy "clean") }}
{{- range (lookup "v1" "Namespace" "" "").items }}
{{- if hasKey (default (dict) .metadata.annotations) "userconfig.myoperator.01cloud.io/owner" }}
{{- fail (printf "uninstallPolicy: this cluster already has tenants, such as the one in the namespace %s, and clean would delete them if Helm undid a failed install; install with orphan, then set clean with helm upgrade" .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
