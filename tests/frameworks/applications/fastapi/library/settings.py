class Settings:
    API: str = "/api/v2"


settings = Settings()
