classdef double_pool_settings < handle
    % What parallel.Settings has as Pool.
    properties (Dependent)
        AutoCreate
    end
    methods
        function value = get.AutoCreate(~)
            value = double_auto_create().ActiveValue;
        end
        function set.AutoCreate(~, value)
            setting = double_auto_create();
            setting.TemporaryValue = value;
        end
    end
end
