# Runs `facett fly` as a Kubernetes indexed Job, one shard a pod. This recipe has not been run.
# It needs an image of your own with facett in it, and a ReadWriteMany claim with the scene and its data.
apiVersion: batch/v1
kind: Job
metadata:
  name: facett-frames
spec:
  completionMode: Indexed
  completions: 16 # the N of --shard
  parallelism: 16
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: facett
          image: YOUR-IMAGE
          workingDir: /data
          command: [sh, -c, 'exec facett fly scene.toml --resume --threads 8 --shard "$JOB_COMPLETION_INDEX/16"']
          resources:
            requests: { cpu: 8, memory: 2Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: facett-data }
