name: searchwright

services:
  searchwright:
    build:
      context: ../..
      dockerfile: examples/deploy/Dockerfile
    environment:
      SEARCHWRIGHT_TOKEN: "${SEARCHWRIGHT_TOKEN:?set it to a long random text, here or in examples/deploy/.env}"
    env_file:
      # Lines of PWD_<hostname>=password. In the raw format, quotes, $ and # are part of the password.
      - path: passwords.env
        format: raw
        required: false
    ports:
      # The server speaks plain HTTP. For other machines, put a proxy with TLS in front of it.
      - "127.0.0.1:8765:8765"
    volumes:
      - state:/data
    shm_size: 1gb
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Running calls get 50 s to finish, and then the browser saves its cookies.
    stop_grace_period: 60s
    restart: unless-stopped

volumes:
  state:
