web: moot serve
worker: moot worker
