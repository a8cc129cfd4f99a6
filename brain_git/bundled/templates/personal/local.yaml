# Where this brain runs. Secrets go in .env, never here.
#
# capabilities: what skills may require, such as [email, browser]
# plugs: each attached plug with its driver, such as {storage: {driver: s3}}

capabilities: []
