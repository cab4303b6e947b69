function root = settings()
    % Some public code finds the pool's settings here only after parallel.Settings. Here that is so before R2025a.
    root.matlab = struct();
    if str2double(getenv('DOUBLE_RELEASE')(2:5)) >= 2025
        root.parallel.client.pool.AutoCreate = double_auto_create();
    end
end
