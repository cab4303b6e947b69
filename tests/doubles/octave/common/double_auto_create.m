classdef double_auto_create < handle
    % The setting by which a pool opens by itself. It is kept in the environment, where `clear all` cannot reach it.
    properties (Dependent)
        ActiveValue
        TemporaryValue
    end
    methods
        function value = get.ActiveValue(~)
            value = ~strcmp(getenv('DOUBLE_AUTO_CREATE'), '0');
        end
        function set.TemporaryValue(~, value)
            assert(islogical(value));
            setenv('DOUBLE_AUTO_CREATE', num2str(value));
        end
    end
end
