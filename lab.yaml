# yaml-language-server: $schema=lab.schema.json
# The lab that `npm start` brings up. docs/lab-file.md has every key.
name: demo
