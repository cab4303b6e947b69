function root = Settings()
    root.Pool = double_pool_settings();
end
