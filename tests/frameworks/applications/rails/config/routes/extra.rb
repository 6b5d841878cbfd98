delete "session", to: "pages#leave"
